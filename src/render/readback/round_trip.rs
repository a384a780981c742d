//! Sends a list of directions through the shipped encoder, a real attachment and the shipped decoder.

use std::{rc::Rc, sync::Arc};

use anyhow::{Result, ensure};
use glam::{DVec3, DVec4, Vec4};

use super::snapshot::{codes, floats};
use crate::{
    catalogue::directions,
    gpu::{Commands, Gpu, Image, Readback, Use},
    io::limits,
    render::{
        Codec, Deadline, Mode, Renderer, Settings, Size,
        context::Context,
        fullscreen::Fullscreen,
        gbuffer::{check_available, vulkan_format},
        resources::targets::FULL_PRECISION,
        shaders::{OUT_OF_ROUNDS, Role},
    },
    scene::Scene,
};

/// The directions are laid out as the pixels of an image this wide.
const ROW: usize = 1024;

pub struct RoundTrip {
    pub gpu: Rc<Gpu>,
    renderer: Renderer,
}

/// What came back, in the order of the directions.
pub struct Returned {
    mode: Mode,
    count: usize,
    stored: Readback,
    decoded: Readback,
}

impl RoundTrip {
    /// The most directions that one call should be given.
    pub const BATCH: usize = ROW * ROW;

    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), renderer: Renderer::new(gpu, Arc::new(Scene::empty()))? })
    }

    pub fn send(&mut self, mode: &Mode, directions: &[DVec3]) -> Result<Returned> {
        mode.fault().check_needs_no_frame()?;
        check_available(&self.gpu, mode)?;
        let (format, input) = (mode.format(), self.upload(directions)?);
        let all = input.size().into();
        let normals = Image::target(
            &self.gpu,
            &format!("measured normal ({format})"),
            vulkan_format(format),
            input.size(),
        )?;
        let decoded = Image::target(&self.gpu, "decoded normal", FULL_PRECISION, input.size())?;

        let mut commands = self.renderer.begin(input.size(), Deadline::None)?;
        self.pass(&mut commands, mode, Role::Writer, &input, &normals)?;
        self.pass(&mut commands, mode, Role::Reader, &normals, &decoded)?;
        let stored = commands.read_back(&normals, all)?;
        let decoded_back = commands.read_back(&decoded, all)?;
        let done = commands.submit()?;
        Ok(Returned {
            mode: mode.clone(),
            count: directions.len(),
            stored: done.read(stored)?,
            decoded: done.read(decoded_back)?,
        })
    }

    /// Runs a user's codec on a few directions, so that an endless loop is found before a whole frame pays for it.
    pub fn try_out(gpu: &Rc<Gpu>, mode: &Mode) -> Result<()> {
        let Codec::File(file) = mode.codec() else { return Ok(()) };
        let (mut trip, normals) = (
            Self::new(gpu)?,
            [&directions::AXES[..], &directions::uniform(250, mode.domain())].concat(),
        );
        let ends = |value: f64| value as f32 != OUT_OF_ROUNDS;
        let encoder_ends = trip.encode_only(mode, &normals)?.iter().all(|texel| ends(texel.x));
        let decoder_ends = encoder_ends
            && trip.send(&mode.without_fault(), &normals)?.decoded()?.all(|n| ends(n.x));
        let (path, half) =
            (file.request.path().display(), if encoder_ends { "decoder" } else { "encoder" });
        ensure!(
            decoder_ends,
            "{path}: a loop in its {half} does not end within the limit of {} rounds",
            limits::LOOP_ROUNDS
        );
        Ok(())
    }

    /// What the encoder returns, before a target clamps or rounds it.
    pub fn encode_only(&mut self, mode: &Mode, directions: &[DVec3]) -> Result<Vec<DVec4>> {
        let input = self.upload(directions)?;
        let output = Image::target(&self.gpu, "encoder output", FULL_PRECISION, input.size())?;
        let mut commands = self.renderer.begin(input.size(), Deadline::None)?;
        self.pass(&mut commands, &mode.without_fault(), Role::Writer, &input, &output)?;
        let values = commands.read_back(&output, input.size().into())?;
        let values = commands.submit()?.read(values)?;
        Ok(floats(&values)?.take(directions.len()).collect())
    }

    fn upload(&mut self, directions: &[DVec3]) -> Result<Image> {
        let rows = directions.len().div_ceil(ROW).max(1);
        let mut texels: Vec<_> = directions.iter().map(|n| n.as_vec3().extend(0.0)).collect();
        texels.resize(rows * ROW, Vec4::Z);
        let size = Size { width: ROW as u32, height: rows as u32 };
        let image = Image::texture(&self.gpu, "directions", FULL_PRECISION, size, 1)?;
        image.upload(&self.gpu, [(size.into(), bytemuck::cast_slice::<_, u8>(&texels))])?;
        Ok(image)
    }

    fn pass(
        &mut self,
        commands: &mut Commands,
        mode: &Mode,
        role: Role,
        from: &Image,
        to: &Image,
    ) -> Result<()> {
        let settings = Settings::of(self.renderer.scene(), to.size());
        let (label, input) = if role == Role::Writer {
            ("encode", "DIRECTIONS")
        } else {
            ("decode", "NORMAL_TARGET")
        };
        Fullscreen::new(label, "round_trip.frag")
            .codec(mode, role)
            .texture(input, from)
            .flag("UNROUNDED", to.format() == FULL_PRECISION)
            .draw(
                &mut Context::new(&mut self.renderer, commands, &settings, Deadline::None)?,
                &[(to, Use::ReplacedColor)],
            )
    }
}

impl Returned {
    pub fn stored(&self) -> Result<impl Iterator<Item = DVec4>> {
        Ok(codes(&self.stored, self.mode.format())?.take(self.count))
    }

    pub fn decoded(&self) -> Result<impl Iterator<Item = DVec3>> {
        Ok(floats(&self.decoded)?.map(DVec4::truncate).take(self.count))
    }
}
