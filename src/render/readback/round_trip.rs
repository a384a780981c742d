//! Sends a list of directions through the shipped encoder, a real attachment and the shipped decoder.

use std::{rc::Rc, sync::Arc};

use anyhow::{Result, ensure};
use ash::vk;
use glam::{DVec3, DVec4, Vec4, dvec2};

use super::snapshot::{codes, floats};
use crate::{
    catalogue::directions,
    gpu::{Blend, Gpu, Image, Readback, Use},
    io::limits,
    render::{
        Codec, Deadline, Mode, Renderer, Settings, Size,
        context::Context,
        fullscreen::Fullscreen,
        gbuffer::{check_available, vulkan_format},
        resources::targets::FULL_PRECISION,
        shaders::{OUT_OF_ROUNDS, Role},
    },
    scene::{Camera, Scene},
};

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
    pub const BATCH: usize = 1 << 20;

    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), renderer: Renderer::new(gpu, Arc::new(Scene::empty()))? })
    }

    pub fn send(&mut self, mode: &Mode, directions: &[DVec3]) -> Result<Returned> {
        self.send_seen(mode, directions, None, None)
    }

    /// With `sight`, the directions are in world space, and go through the mode's own. With `decals`, the
    /// device's blender mixes their codes, half and half, with those that were stored.
    pub fn send_seen(
        &mut self,
        mode: &Mode,
        directions: &[DVec3],
        sight: Option<Sight>,
        decals: Option<&[DVec3]>,
    ) -> Result<Returned> {
        mode.fault().check_needs_no_frame()?;
        check_available(&self.gpu, mode)?;
        let (format, input) = (mode.format(), self.upload(directions)?);
        let (size, name) = (input.size(), format!("measured normal ({format})"));
        let normals = Image::target(&self.gpu, &name, vulkan_format(format), size)?;
        let decoded = Image::target(&self.gpu, "decoded normal", FULL_PRECISION, size)?;
        let places = sight.map(|it| self.upload(&it.places(size))).transpose()?;
        let decals = decals.map(|it| self.upload(it)).transpose()?;

        let mut settings = Settings::of(self.renderer.scene(), size);
        settings.camera = sight.map_or(settings.camera, |it| it.camera);
        let mut commands = self.renderer.begin(size, Deadline::None)?;
        let cx = &mut Context::new(&mut self.renderer, &mut commands, &settings, Deadline::None)?;
        let pass = |label, role| pass(label, mode, role).texture("PLACES", places.as_ref());
        pass("encode", Role::Writer)
            .texture("DIRECTIONS", &input)
            .draw(cx, &[(&normals, Use::ReplacedColor)])?;
        if let Some(decals) = &decals {
            let blend = pass("blend", Role::Writer)
                .texture("DIRECTIONS", decals)
                .flag("HALF_AND_HALF", true);
            let channels = mode.write_mask() & !vk::ColorComponentFlags::A;
            blend
                .blended(Blend::Alpha)
                .writing_only(channels)
                .draw(cx, &[(&normals, Use::BlendedColor)])?;
        }
        pass("decode", Role::Reader)
            .texture("NORMAL_TARGET", &normals)
            .draw(cx, &[(&decoded, Use::ReplacedColor)])?;
        let [stored, decoded] = [&normals, &decoded].map(|it| commands.read_back(it, size.into()));
        let done = commands.submit()?;
        Ok(Returned {
            mode: mode.clone(),
            count: directions.len(),
            stored: done.read(stored?)?,
            decoded: done.read(decoded?)?,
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
        let settings = Settings::of(self.renderer.scene(), input.size());
        let cx = &mut Context::new(&mut self.renderer, &mut commands, &settings, Deadline::None)?;
        pass("encode", &mode.without_fault(), Role::Writer)
            .texture("DIRECTIONS", &input)
            .flag("UNROUNDED", true)
            .draw(cx, &[(&output, Use::ReplacedColor)])?;
        let values = commands.read_back(&output, input.size().into())?;
        let values = commands.submit()?.read(values)?;
        Ok(floats(&values)?.take(directions.len()).collect())
    }

    fn upload(&mut self, directions: &[DVec3]) -> Result<Image> {
        // A square, so that a place in it has the precision that it has in a real picture.
        let width = directions.len().isqrt().max(1);
        let rows = directions.len().div_ceil(width).max(1);
        let mut texels: Vec<_> = directions.iter().map(|n| n.as_vec3().extend(0.0)).collect();
        texels.resize(rows * width, Vec4::Z);
        let size = Size { width: width as u32, height: rows as u32 };
        let image = Image::texture(&self.gpu, "directions", FULL_PRECISION, size, 1)?;
        image.upload(&self.gpu, [(size.into(), bytemuck::cast_slice::<_, u8>(&texels))])?;
        Ok(image)
    }
}

fn pass<'a>(label: &'static str, mode: &Mode, role: Role) -> Fullscreen<'a> {
    Fullscreen::new(label, "round_trip.frag").codec(mode, role)
}

/// A camera, and each normal's direction to its eye.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub camera: Camera,
    pub to_eye: &'a [DVec3],
}

impl Sight<'_> {
    /// Where each would be in a picture of this size, in pixels. It may lie outside.
    fn places(&self, size: Size) -> Vec<DVec3> {
        let (size, to_view) =
            (dvec2(size.width.into(), size.height.into()), self.camera.world_to_view());
        let place = |to_eye: &DVec3| {
            let seen = to_view.transform_vector3(*to_eye);
            let slope = dvec2(-seen.x, seen.y) / seen.z / self.camera.half_height();
            ((size + slope * size.y) / 2.0).extend(0.0)
        };
        self.to_eye.iter().map(place).collect()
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
