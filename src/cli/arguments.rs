//! The groups of flags that several commands share.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use clap::Args;
use glam::DVec3;

use super::{
    usage,
    values::{self, choice, within},
};
use crate::{
    catalogue::{Encoding, Fault, Format, Preset},
    gpu::{Gpu, GpuOptions, compiler},
    import,
    inspect::check::{self, Mark, MeshPiece},
    io::limits,
    lessons::{BuiltIn, Lesson, Placement, Presentation},
    registry::Choice,
    render::{
        Codec, CodecFile, Compare, CompareStyle, Effect, Effects, ErrorScale, Light, MapStorage,
        Mode, Renderer, RoundTrip, Rounding, ShaderSources, Shading, Size, Space, VertexStorage,
        View,
    },
    scene::{Panorama, Scene, fold},
    user_codec::{Define, Language, Request},
};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Mode")]
pub struct ModeFlags {
    /// How a normal becomes numbers [default: oct]
    #[arg(long, value_name = "NAME", value_parser = choice::<&Encoding>())]
    pub encoding: Option<&'static Encoding>,
    /// The normal target's format [default: the encoding's own]
    #[arg(long, value_name = "NAME", value_parser = choice::<&Format>())]
    pub format: Option<&'static Format>,
    /// A mistake to make on purpose [default: none]
    #[arg(long, value_name = "NAME", value_parser = choice::<&Fault>())]
    pub fault: Option<&'static Fault>,
    /// The space in which normals are stored [default: world]
    #[arg(long, value_parser = choice::<Space>())]
    space: Option<Space>,
    /// Store normals as an engine does
    #[arg(long, value_name = "NAME", value_parser = choice::<&Preset>(), conflicts_with_all = ["encoding", "format", "codec"])]
    preset: Option<&'static Preset>,
    /// How the stored code is picked [default: grid]
    #[arg(long, value_parser = choice::<Rounding>())]
    rounding: Option<Rounding>,
    #[command(flatten)]
    codec: CodecFlags,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Your own codec")]
pub struct CodecFlags {
    /// A GLSL, HLSL or WGSL file; repeat it for a codec that is spread over several
    #[arg(long, value_name = "FILE")]
    codec: Vec<PathBuf>,
    /// Its encoder: a function, or an expression in n [default: encode_normal, or else --encoding's]
    #[arg(long, value_name = "NAME_OR_EXPRESSION", requires = "codec", allow_hyphen_values = true)]
    encode: Option<String>,
    /// Its decoder: a function, or an expression in texel [default: decode_normal, or else --encoding's]
    #[arg(long, value_name = "NAME_OR_EXPRESSION", requires = "codec", allow_hyphen_values = true)]
    decode: Option<String>,
    /// A folder in which to look for #include files; repeat it for more
    #[arg(long, value_name = "DIR", requires = "codec")]
    include: Vec<PathBuf>,
    /// A macro; repeat it for more
    #[arg(long, value_name = "NAME[=VALUE]", requires = "codec")]
    define: Vec<Define>,
    /// Its language [default: by its extension]
    #[arg(long, value_name = "NAME", requires = "codec", value_parser = choice::<Language>())]
    codec_language: Option<Language>,
}

impl CodecFlags {
    /// `partner` supplies a half that the file lacks.
    pub fn read(&self, partner: Option<&'static Encoding>) -> Result<Option<Codec>> {
        let request = Request {
            paths: self.codec.clone(),
            language: self.codec_language,
            encode: self.encode.clone(),
            decode: self.decode.clone(),
            includes: self.include.clone(),
            defines: self.define.clone(),
            may_be_half: false,
        };
        (!self.codec.is_empty())
            .then(|| CodecFile::read(request, partner).map(Codec::File))
            .transpose()
    }
}

impl ModeFlags {
    pub fn mode(&self) -> Result<Mode> {
        self.over(&Mode::default())
    }

    /// `base`, with what the flags change.
    fn over(&self, base: &Mode) -> Result<Mode> {
        let mut mode = self.preset.map_or(Ok(base.without_fault()), Mode::of_preset)?;
        mode.space = self.space.unwrap_or(mode.space);
        let (codec, own_format) = match self.chosen_codec()? {
            Some(codec) => (codec.clone(), codec.default_format()?),
            None => (mode.codec().clone(), mode.format()),
        };
        let (format, fault) =
            (self.format.unwrap_or(own_format), self.fault.unwrap_or(base.fault()));
        let changed = mode.without_dither().changed(codec, format, fault);
        changed
            .and_then(|it| it.with_rounding(self.rounding.unwrap_or(mode.rounding())))
            .map_err(usage)
    }

    fn chosen_codec(&self) -> Result<Option<Codec>> {
        Ok(self.codec.read(self.encoding)?.or(self.encoding.map(Codec::BuiltIn)))
    }

    /// For `--all`: every mode whose format is available, narrowed by whichever flags were given.
    pub fn all_modes(&self, is_available: impl Fn(&Format) -> bool) -> Result<Vec<Mode>> {
        let codecs =
            self.chosen_codec()?.map_or_else(|| Codec::built_in().collect(), |codec| vec![codec]);
        let formats =
            <&Format>::all().filter(|format| self.format.is_none_or(|wanted| wanted == *format));
        let (formats, missing): (Vec<_>, Vec<_>) = formats.partition(|format| is_available(format));
        missing.iter().for_each(|format| {
            log::warn!("{format} is unavailable on this device, and is left out")
        });
        let base = Self { space: self.space, rounding: self.rounding, ..Self::default() }.mode()?;
        let pairs =
            codecs.iter().flat_map(|codec| formats.iter().map(move |format| (codec, *format)));
        let modes: Vec<_> = pairs
            .filter_map(|(codec, format)| {
                base.changed(codec.clone(), format, self.fault.unwrap_or(Fault::none())).ok()
            })
            .collect();
        // With none left, the one mode that was named says why.
        if modes.is_empty() { Ok(vec![self.mode()?]) } else { Ok(modes) }
    }
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Frame")]
pub struct FrameFlags {
    /// A built-in scene [default: showroom in the window, else banding]
    #[arg(long, value_name = "NAME", value_parser = choice::<&BuiltIn>(), conflicts_with = "model")]
    scene: Option<&'static BuiltIn>,
    /// Start from a lesson's settings, by its name or its key
    #[arg(long, value_name = "NAME", value_parser = values::lesson(), conflicts_with_all = ["model", "scene"])]
    lesson: Option<&'static Lesson>,
    /// The lesson's step [default: 1]
    #[arg(long, value_name = "N", requires = "lesson", allow_hyphen_values = true, value_parser = within(1..=9_usize))]
    step: Option<usize>,
    /// What to show [default: lit]
    #[arg(long, value_name = "NAME", value_parser = choice::<&View>())]
    pub view: Option<&'static View>,
    /// In pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", allow_hyphen_values = true, value_parser = values::size)]
    size: Option<Size>,
    /// Any of lights, shadows, ssao, ssr, taa and decals, with commas; or all, or none [default: the scene's own; none for a model]
    #[arg(long, value_name = "LIST", value_parser = Effects::from_names)]
    effects: Option<Effects>,
    /// How many lamps the scene hall has [default: 256]
    #[arg(long, value_name = "N", conflicts_with = "model", allow_hyphen_values = true, value_parser = within(0..=limits::LAMPS))]
    lights: Option<usize>,
    /// Look through a camera of the glTF file
    #[arg(long, value_name = "NAME_OR_INDEX", requires = "model")]
    camera: Option<String>,
    /// The camera's place, in the model's own coordinates
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    eye: Option<DVec3>,
    /// The point that the camera looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    target: Option<DVec3>,
    /// The vertical field of view [default: 45]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = within(0.01..=179.0))]
    fov: Option<f64>,
    /// The direction towards the light
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::direction)]
    light: Option<DVec3>,
    /// Light across the view, wherever the camera goes
    #[arg(long, conflicts_with = "light")]
    raking: bool,
    /// Draw every material as plain clay, with its normal map
    #[arg(long)]
    clay: bool,
    /// Brighten the lit picture, or darken it [default: 0]
    #[arg(long, value_name = "STOPS", allow_hyphen_values = true, value_parser = within(-16.0..=16.0_f32))]
    exposure: Option<f32>,
    /// Draw a ring round a place
    #[arg(long, value_name = "X,Y,Z,RADIUS", allow_hyphen_values = true, value_parser = values::mark)]
    mark: Option<Mark>,
    /// Draw only this part of the model, as `octalab check` names it
    #[arg(long, value_name = "MESH[:TRIANGLE]", requires = "model", value_parser = values::part)]
    part: Option<MeshPiece>,
    /// The lighting model [default: half-lambert, but studio in showroom and hall]
    #[arg(long, value_name = "NAME", value_parser = choice::<Shading>())]
    pub shading: Option<Shading>,
    /// An equirectangular .hdr or .exr as the only light; implies --shading studio
    #[arg(long, value_name = "FILE")]
    environment: Option<PathBuf>,
    /// In place of every material's own, from 0 to 1
    #[arg(long, value_name = "R", allow_hyphen_values = true, value_parser = within(0.0..=1.0_f32))]
    roughness: Option<f32>,
    /// In place of every material's own, from 0 to 1
    #[arg(long, value_name = "M", allow_hyphen_values = true, value_parser = within(0.0..=1.0_f32))]
    metallic: Option<f32>,
    /// The contrast stretch; 1 is none [default: the scene's own]
    #[arg(long, value_name = "FACTOR", allow_hyphen_values = true, value_parser = within(0.01..=1000.0_f32))]
    pub stretch: Option<f32>,
    /// The linear luminance that the stretch leaves as it is [default: the scene's own]
    #[arg(long, value_name = "LEVEL", allow_hyphen_values = true, value_parser = within(0.0..=1.0_f32))]
    pivot: Option<f32>,
    /// Give the error view a linear scale up to this [default: logarithmic]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = within(0.0001..=180.0_f32))]
    error_max: Option<f32>,
    /// Draw back faces too, with their normals flipped
    #[arg(long)]
    two_sided: bool,
    /// Draw in red the faces whose winding or normals point away from the camera
    #[arg(long)]
    red_back_faces: bool,
    /// How vertex buffers hold normals and tangents [default: float]
    #[arg(long, value_name = "NAME", value_parser = choice::<VertexStorage>())]
    vertex_storage: Option<VertexStorage>,
    /// How normal maps are stored on the device [default: rgba8]
    #[arg(long, value_name = "NAME", value_parser = choice::<MapStorage>())]
    map_storage: Option<MapStorage>,
    /// The normal maps are DirectX-style, with +Y down
    #[arg(long)]
    directx_maps: bool,
    /// Read the shaders from this copy of shaders/; the window reloads them when one is saved
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,
    /// The fold scene's stage: 0 is the sphere, 1 the octahedron and 2 the square
    #[arg(long, value_name = "STAGE", allow_hyphen_values = true, value_parser = within(0.0..=fold::SQUARE))]
    morph: Option<f64>,
    /// Show the encoding's code points in the fold scene, at this many bits a channel
    #[arg(long, value_name = "BITS", allow_hyphen_values = true, value_parser = within(Format::COARSE_BITS))]
    code_points: Option<u32>,
}

/// What is drawn, and how.
#[derive(Args, Default, PartialEq)]
pub struct Show {
    /// An .obj, .gltf, .glb or .fbx model, or a normal map, in place of a built-in scene
    pub model: Option<PathBuf>,
    /// The other side of a split: ENCODING:FORMAT[:FAULT][:dither][:SPACE], FILE:FORMAT, or a preset
    #[arg(long, value_name = "SPEC")]
    compare: Option<String>,
    /// How the two sides are shown [default: split]
    #[arg(long, value_name = "NAME", value_parser = choice::<CompareStyle>())]
    compare_style: Option<CompareStyle>,
    #[command(flatten)]
    pub mode: ModeFlags,
    #[command(flatten)]
    frame: FrameFlags,
}

impl Show {
    pub fn of_frame(model: Option<PathBuf>, frame: FrameFlags) -> Self {
        Self { model, frame, ..Self::default() }
    }

    pub fn size(&self) -> Size {
        self.frame.size.unwrap_or(Size { width: 1280, height: 720 })
    }

    pub fn placement(&self) -> Placement {
        let FrameFlags {
            eye, target, fov, light, raking, mark, part, stretch, pivot, effects, ..
        } = self.frame;
        let light = light.map(|it| Light::From(it.normalize())).or(raking.then_some(Light::Raking));
        Placement {
            camera: self.frame.camera.clone(),
            effects,
            eye,
            target,
            fov_deg: fov,
            light,
            mark,
            part,
            stretch,
            pivot,
        }
    }

    /// All that the flags ask for. With a model, the scene is empty until that has been loaded.
    pub fn presentation(&self, default_scene: &'static BuiltIn) -> Result<Presentation> {
        let (frame, size) = (&self.frame, self.size());
        let mut presentation = match (frame.lesson, &self.model) {
            (Some(lesson), _) => Presentation::of_lesson(
                lesson.at(frame.step.unwrap_or(1) - 1).map_err(usage)?,
                size,
            )?,
            (None, Some(_)) => Presentation::of(Scene::empty(), size),
            (None, None) => Presentation::of(frame.scene.unwrap_or(default_scene).build()?, size),
        };
        let settings = &mut presentation.settings;
        settings.mode = self.mode.over(&settings.mode)?;
        if let Some(spec) = &self.compare {
            settings.compare = Some(Compare::with(settings.mode.beside(spec).map_err(usage)?));
        }
        match (&mut settings.compare, self.compare_style) {
            (Some(compare), Some(style)) => compare.style = style,
            (None, Some(_)) => {
                return Err(usage(anyhow::anyhow!("--compare-style needs --compare")));
            }
            _ => {}
        }
        settings.view = frame.view.unwrap_or(settings.view);
        settings.shading = frame.shading.unwrap_or(settings.shading);
        if let Some(path) = &frame.environment {
            if frame.shading.is_some_and(|shading| shading != Shading::Studio) {
                return Err(usage(anyhow::anyhow!("--environment lights only --shading studio")));
            }
            (settings.shading, settings.environment.panorama) =
                (Shading::Studio, Some(Arc::new(Panorama::read(path)?)));
        }
        settings.roughness = frame.roughness.or(settings.roughness);
        settings.metallic = frame.metallic.or(settings.metallic);
        settings.error_scale = frame.error_max.map_or(settings.error_scale, ErrorScale::UpTo);
        settings.vertex_storage = frame.vertex_storage.unwrap_or(settings.vertex_storage);
        let own = settings.vertex_storage_in(&settings.mode);
        if frame.vertex_storage.is_some_and(|wanted| wanted != own) {
            let fault = settings.mode.fault();
            return Err(usage(anyhow::anyhow!("{fault} is a fault of --vertex-storage {own}")));
        }
        for fault in settings.modes().map(Mode::fault) {
            if let Some((effect, given)) = Effect::of_fault(fault).zip(frame.effects)
                && !given.has(effect)
            {
                return Err(usage(anyhow::anyhow!(
                    "{fault} is a fault of the effect {effect}; add that to --effects"
                )));
            }
        }
        if frame.lights.is_some() && !presentation.scene.has_moving_lamps() {
            return Err(usage(anyhow::anyhow!("--lights needs --scene hall")));
        }
        settings.lamp_count = frame.lights.unwrap_or(settings.lamp_count);
        settings.map_storage = frame.map_storage.unwrap_or(settings.map_storage);
        settings.exposure = frame.exposure.unwrap_or(settings.exposure);
        settings.shaders =
            frame.shaders.as_deref().map(ShaderSources::read).transpose()?.unwrap_or_default();
        settings.clay |= frame.clay;
        settings.two_sided |= frame.two_sided;
        settings.red_back_faces |= frame.red_back_faces;
        settings.directx_maps |= frame.directx_maps;
        presentation.explorer.morph = frame.morph.unwrap_or(presentation.explorer.morph);
        presentation.explorer.code_bits = frame.code_points.or(presentation.explorer.code_bits);
        if self.model.is_none() || frame.eye.and(frame.target).is_some() {
            presentation.place(&self.placement(), size).map_err(usage)?;
        }
        Ok(presentation)
    }

    /// The presentation and a renderer that has its scene. A model loads while the device and the compiler start.
    pub fn open(
        &self,
        options: &GpuOptions,
        default_scene: &'static BuiltIn,
    ) -> Result<(Presentation, Renderer)> {
        let mut presentation = self.presentation(default_scene)?;
        let loading = self.model.clone().map(|path| import::Loading::start(path, |scene| scene));
        let gpu = Gpu::headless(options);
        if let Some(loading) = loading {
            compiler::warm_up()?;
            let scene = loading.finish()?;
            scene.warnings.iter().for_each(|warning| log::warn!("{warning}"));
            for finding in check::unusable_maps(&scene) {
                log::warn!("{}: {}", finding.place(), finding.message);
            }
            presentation.set_scene(Arc::new(scene), self.size());
            presentation.place(&self.placement(), self.size()).map_err(usage)?;
        }
        let gpu = gpu?;
        presentation.settings.modes().try_for_each(|mode| RoundTrip::try_out(&gpu, mode))?;
        let mut renderer = Renderer::new(&gpu, presentation.scene.clone())?;
        presentation.hand_to(&mut renderer);
        Ok((presentation, renderer))
    }
}
