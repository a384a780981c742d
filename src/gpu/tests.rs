//! The device for tests, and proof that validation is really listening.

use std::{process::Command, rc::Rc, sync::Mutex};

use ash::vk;

use super::*;

/// Runs `test` under validation. Any message, or any object left at the end, fails it.
pub fn with_gpu(test: impl FnOnce(&Rc<Gpu>)) {
    validated(test).unwrap();
}

fn validated(test: impl FnOnce(&Rc<Gpu>)) -> anyhow::Result<()> {
    // The layer keeps all instances in one map with no lock, and crashes if one goes while another is in use.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    env_logger::builder()
        .is_test(true)
        .filter_module("octalab", log::LevelFilter::Warn)
        .try_init()
        .ok();
    let validation = Validation::default();
    test(
        &Gpu::headless(&GpuOptions { device: None, validation: Some(validation.clone()) }).unwrap(),
    );
    validation.check()
}

/// Invalid, and yet harmless to any driver: a sampler whose levels run backwards.
fn make_a_mistake(gpu: &Rc<Gpu>) {
    let info = vk::SamplerCreateInfo::default().min_lod(2.0).max_lod(1.0);
    // SAFETY: the sampler is never used.
    drop(owned::Owned::new(gpu, "mistake", unsafe { gpu.device.create_sampler(&info, None) }));
}

#[test]
fn a_deliberate_error_is_reported() {
    assert!(validated(make_a_mistake).is_err());
}

#[test]
fn a_leak_is_reported() {
    let leak = |gpu: &Rc<Gpu>| {
        // SAFETY: the fence is never used.
        unsafe { gpu.device.create_fence(&Default::default(), None) }.unwrap();
    };
    assert!(validated(leak).is_err());
}

#[test]
fn submissions_reuse_command_buffers_and_keep_their_own_times() {
    with_gpu(|gpu| {
        let submit = |pass| {
            let mut commands = Commands::begin(gpu).unwrap();
            commands.pass(pass, &[], |_| Ok(())).unwrap();
            commands.submit().unwrap()
        };
        let held = submit("held");
        for _ in 0..10 {
            assert_eq!(submit("dropped").times().unwrap()[0].name, "dropped");
        }
        assert_eq!(held.times().unwrap()[0].name, "held");
        drop(held);
        assert_eq!(gpu.spare_recorders.borrow().len(), 2);
    });
}

#[test]
fn safe_code_cannot_free_or_read_too_early() {
    with_gpu(|gpu| {
        let size = vk::Extent2D { width: 2, height: 2 };
        let target = || Image::target(gpu, "target", vk::Format::R8G8_UNORM, size).unwrap();
        let cleared = |image: &Image| {
            let mut commands = Commands::begin(gpu).unwrap();
            commands.pass("clear", &[(image, Use::ClearedColor)], |_| Ok(())).unwrap();
            let pending = commands.read_back(image, size.into()).unwrap();
            (commands, pending)
        };
        let (commands, pending) = cleared(&target());
        assert_eq!(commands.submit().unwrap().read(pending).unwrap().bytes().unwrap(), [0; 8]);

        let image = target();
        let ((mut first, pending), (second, _)) = (cleared(&image), cleared(&image));
        assert!(first.read_back(&image, size.width(3).into()).is_err());
        assert!(second.submit().unwrap().read(pending).is_err());
        assert!(first.submit().is_err(), "its barriers are out of date");
    });
}

#[test]
fn safe_code_cannot_misuse_an_image() {
    with_gpu(|gpu| {
        let (size, format) = (vk::Extent2D { width: 2, height: 2 }, vk::Format::R8G8B8A8_UNORM);
        let target = |format| Image::target(gpu, "target", format, size).unwrap();
        let (color, depth) = (target(format), target(vk::Format::D32_SFLOAT));
        let texture = Image::texture(gpu, "texture", format, size, 1).unwrap();
        assert!(Image::target(gpu, "compressed", vk::Format::BC5_UNORM_BLOCK, size).is_err());

        let mut commands = Commands::begin(gpu).unwrap();
        assert!(commands.read_back(&texture, size.into()).is_err());
        let integers = target(vk::Format::R32_UINT);
        for (from, to) in
            [(&texture, &color), (&color, &depth), (&color, &color), (&integers, &color)]
        {
            assert!(commands.blit("blit", from, to, 0).is_err());
        }
        for uses in [
            &[(&texture, Use::ClearedColor)][..],
            &[(&color, Use::ClearedDepth)],
            &[(&color, Use::Present)],
            &[(&color, Use::Sampled), (&color, Use::ClearedColor)],
        ] {
            assert!(commands.pass("pass", uses, |_| Ok(())).is_err());
        }

        let sampler = Sampler::clamped(gpu, vk::Filter::NEAREST).unwrap();
        let [vertex, fragment] = [compiler::ShaderStage::Vertex, compiler::ShaderStage::Fragment]
            .map(|stage| {
                let compiler = compiler::Compiler::new(compiler::Language::GLSL).unwrap();
                compiler.spirv("empty", "#version 450\nvoid main() {}", stage).unwrap()
            });
        let state =
            PipelineState { bindings: vec![(0, descriptors::TEXTURE)], ..Default::default() };
        // SAFETY: the shaders use nothing.
        let pipeline = unsafe { Pipeline::new(gpu, "empty", &vertex, &fragment, &state) }.unwrap();
        for (uses, is_allowed) in [
            (&[][..], false),
            (&[(&texture, Use::CopyTarget)], false),
            (&[(&texture, Use::Sampled)], true),
        ] {
            let bind =
                |pass: &Pass| pass.bind(&pipeline, &[(0, Binding::Texture(&texture, &sampler))]);
            assert_eq!(commands.pass("pass", uses, bind).is_ok(), is_allowed);
        }
        commands.submit().unwrap().wait().unwrap();
    });
}

/// RenderDoc hooks the whole process, so this test runs itself again in one of its own.
#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_deliberate_error_is_still_reported_under_renderdoc() {
    const IS_CHILD: &str = "OCTALAB_TEST_UNDER_RENDERDOC";
    if std::env::var_os(IS_CHILD).is_none() {
        let name = std::thread::current().name().unwrap().to_owned();
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["--include-ignored", "--exact", &name])
            .env(IS_CHILD, "1")
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&child.stdout);
        return assert!(child.status.success() && said.contains("1 passed"), "{said}");
    }
    assert!(RenderDoc::attached().is_none());
    let renderdoc = RenderDoc::load().unwrap();
    assert!(RenderDoc::attached().is_some());
    let folder = tempfile::tempdir().unwrap();
    renderdoc.set_path_prefix(&folder.path().join("frame")).unwrap();
    // A capture shows that its layer is really in place.
    with_gpu(|gpu| {
        assert!(renderdoc.capture(|| Commands::begin(gpu)?.submit()?.wait()).unwrap().1.exists())
    });
    assert!(validated(make_a_mistake).is_err());
}
