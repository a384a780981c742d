//! The card through our own renderer, and then as people take screenshots.

use std::{io::Cursor, rc::Rc, sync::Arc};

use fastrand::Rng;
use glam::{DQuat, DVec3, Vec2, Vec3};
use image::{DynamicImage, Rgb, RgbImage, codecs::jpeg::JpegEncoder, imageops};

use crate::{
    gpu::{Gpu, tests::with_gpu},
    inspect::diagnose::{Diagnosis, TileVerdict, of_picture as diagnose},
    lessons::BuiltIn,
    registry::Choice,
    render::{Light, Mode, Renderer, Settings, Shading, Size, aspect},
    scene::Scene,
};

const SIZE: Size = Size { width: 860, height: 640 };

fn card() -> Scene {
    <&BuiltIn>::named("card").unwrap().build().unwrap()
}

struct Studio(Renderer, Settings);

impl Studio {
    fn of(gpu: &Rc<Gpu>, scene: Scene) -> Self {
        let settings = Settings::of(&scene, SIZE);
        Self(Renderer::new(gpu, Arc::new(scene)).unwrap(), settings)
    }

    fn shoot(&mut self, spec: &str, change: impl FnOnce(&mut Settings)) -> RgbImage {
        let mut settings = self.1.with_only(Mode::from_names(spec).unwrap());
        change(&mut settings);
        settings.camera = self.0.scene().framed(settings.camera, aspect(SIZE));
        DynamicImage::from(self.0.still(&settings, SIZE, |_| {}).unwrap()).into_rgb8()
    }
}

fn off_axis(degrees: f64, around: f64) -> DVec3 {
    DQuat::from_rotation_z(around.to_radians())
        * DQuat::from_rotation_y(degrees.to_radians())
        * DVec3::Z
}

fn as_jpeg(picture: &RgbImage, quality: u8) -> RgbImage {
    let mut file = Cursor::new(Vec::new());
    picture.write_with_encoder(JpegEncoder::new_with_quality(&mut file, quality)).unwrap();
    image::load_from_memory(file.get_ref()).unwrap().into_rgb8()
}

/// The verdict, with the causes in the order of the alphabet.
fn result(picture: &RgbImage) -> (String, Diagnosis) {
    let diagnosis = diagnose(picture, false).unwrap().expect("no card was found");
    let mut causes = Vec::from_iter(diagnosis.findings.iter().map(|it| it.kind));
    causes.sort();
    (
        if diagnosis.is_match() && !causes.is_empty() {
            causes.join(" ")
        } else {
            diagnosis.kind().to_string()
        },
        diagnosis,
    )
}

/// `CARD_SEEDS=20` makes it the long one.
#[test]
fn each_fault_and_each_pair_is_named_under_any_camera_light_and_jpeg() {
    const FAULTS: &str = "none flip-green flip-red srgb-normal-map map-ignored no-tangent-sign shared-seam-vertex model-matrix-normal \
        no-normal-matrix ignore-negative-scale mirrored-winding no-backface-flip unnormalized-normal";
    // A mode has one fault, so a pair's second is the setting that flips green.
    let pairs = [
        "no-normal-matrix",
        "model-matrix-normal",
        "no-backface-flip",
        "no-tangent-sign",
        "flip-red",
        "mirrored-winding",
        "srgb-normal-map",
    ];
    let seeds = std::env::var("CARD_SEEDS").map_or(1, |it| it.parse().unwrap());
    with_gpu(|gpu| {
        let (mut studio, mut random, mut missed, mut count) =
            (Studio::of(gpu, card()), Rng::with_seed(seeds), Vec::new(), 0);
        for (fault, is_pair) in
            FAULTS.split_whitespace().map(|it| (it, false)).chain(pairs.map(|it| (it, true)))
        {
            for _ in 0..seeds {
                let picture = studio.shoot(&format!("oct:rg8:{fault}"), |settings| {
                    settings.camera.eye = settings.camera.target
                        + off_axis(40.0 * random.f64(), 360.0 * random.f64());
                    settings.light = Light::From(off_axis(
                        30.0 + 35.0 * random.f64(),
                        90.0 * f64::from(random.u8(..4)) + 20.0 + 50.0 * random.f64(),
                    ));
                    settings.shading =
                        [Shading::HalfLambert, Shading::Lambert, Shading::Ggx][random.usize(..3)];
                    settings.directx_maps = is_pair;
                });
                let (said, diagnosis) = result(&as_jpeg(&picture, random.u8(55..=98)));
                let mut expected = [
                    if fault == "none" { "healthy" } else { fault },
                    if is_pair { "flip-green" } else { "" },
                ];
                expected.sort();
                count += 1;
                if said != expected.join(" ").trim() {
                    let is_wrong = diagnosis.is_match()
                        && said
                            .split(' ')
                            .any(|it| it != "unexplained-tile" && !expected.contains(&it));
                    assert!(!is_wrong, "{expected:?}: {:#?}", diagnosis.report());
                    missed.push((expected, diagnosis.report()));
                }
            }
        }
        println!("{} of {count} were not named: {missed:#?}", missed.len());
        assert!(20 * missed.len() <= count);
    });
}

#[test]
fn a_poor_picture_says_what_to_change() {
    with_gpu(|gpu| {
        let mut studio = Studio::of(gpu, card());
        let good = studio.shoot("oct:rg8", |_| {});
        let exposed = |gain: f32| {
            RgbImage::from_fn(SIZE.width, SIZE.height, |x, y| {
                Rgb(good[(x, y)].0.map(|it| (gain * f32::from(it)) as u8))
            })
        };
        for (picture, words) in [
            (
                studio.shoot("oct:rg8:flip-green", |it| it.light = Light::From(DVec3::Z)),
                "from a corner",
            ),
            (exposed(3.0), "burnt out"),
            (imageops::crop_imm(&good, 0, 0, 600, 640).to_image(), "Only a part"),
        ] {
            let (said, diagnosis) = result(&picture);
            assert!(
                said == "insufficient" && diagnosis.report()[0].contains(words),
                "{:?}",
                diagnosis.report()
            );
        }
        assert_eq!(result(&exposed(0.4)).0, "healthy");
        assert_eq!(result(&imageops::flip_horizontal(&good)).0, "mirrored-picture");
        assert!(
            diagnose(&imageops::crop_imm(&good, 220, 0, 400, 640).to_image(), false)
                .unwrap()
                .is_none()
        );
    });
}

#[test]
fn a_normal_view_also_gives_its_remap_its_space_and_its_bits() {
    with_gpu(|gpu| {
        let mut studio = Studio::of(gpu, card());
        let mut shoot = |spec: &str, view: &str| {
            studio.shoot(spec, |settings| {
                (settings.view, settings.mode.space) = (
                    Choice::named(view).unwrap(),
                    Choice::named(if view == "stored" { "view" } else { "world" }).unwrap(),
                );
                settings.camera.eye = settings.camera.target + off_axis(30.0, 20.0);
            })
        };
        let world = shoot("oct:rg16", "normals");
        let changed = |change: fn(f64) -> f64| {
            RgbImage::from_fn(SIZE.width, SIZE.height, |x, y| {
                Rgb(world[(x, y)].0.map(|it| (255.0 * change(f64::from(it) / 255.0)).round() as u8))
            })
        };
        for (picture, expected, words) in [
            (world.clone(), "healthy", "in world space, on glTF's axes. They have 8 bits"),
            (shoot("xyz:rgba8", "stored"), "healthy", "in view space"),
            (changed(|it| (it * 31.0).round() / 31.0), "healthy", "about 5 bits"),
            (changed(crate::catalogue::srgb::from_linear), "gamma", "debug view"),
            (changed(|it| it / 2.0 + 0.5), "remapped-twice", ""),
            (shoot("xyz:rgba8:clamped-write", "stored"), "clamped-write", ""),
            // A decoder with one remap too few gives the same normals as an encoder with one too many.
            (
                shoot("xyz:rgba8:missing-remap", "normals"),
                "insufficient",
                "missing-remap and remapped-twice",
            ),
            (shoot("oct:rg8:double-remap", "normals"), "double-remap", ""),
            (shoot("oct:rg8:no-backface-flip", "normals"), "no-backface-flip", "back-face"),
        ] {
            let (said, diagnosis) = result(&picture);
            assert!(
                said == expected && diagnosis.report().concat().contains(words),
                "{expected}: {:#?}",
                diagnosis.report()
            );
        }
    });
}

#[test]
fn what_an_engine_lacks_is_not_supported_and_no_cause() {
    let mut scene = card();
    scene.instances.retain(|instance| {
        !["skinned", "morphed"].iter().any(|name| scene.meshes[instance.mesh].name.contains(name))
    });
    scene
        .materials
        .iter_mut()
        .for_each(|it| (it.normal_map, it.color_map, it.emissive) = (None, None, Vec3::ZERO));
    with_gpu(|gpu| {
        let (said, diagnosis) = result(&Studio::of(gpu, scene).shoot("oct:rg8", |_| {}));
        let lacking = diagnosis
            .card
            .iter()
            .flat_map(|it| &it.tiles)
            .filter(|it| it.verdict == TileVerdict::NotSupported);
        assert_eq!((said.as_str(), lacking.count()), ("healthy", 9), "{:#?}", diagnosis.report());
    });
}

#[test]
fn an_upside_down_map_is_no_flip_of_green_and_an_odd_tile_silences_no_other() {
    with_gpu(|gpu| {
        let mut scene = card();
        for map in scene.materials.iter_mut().filter_map(|it| it.normal_map.as_mut()) {
            imageops::flip_vertical_in_place(&mut Arc::get_mut(&mut map.texture).unwrap().pixels);
        }
        assert_eq!(
            result(&Studio::of(gpu, scene).shoot("oct:rg16", |_| {})).0,
            "texture-upside-down"
        );

        let mut scene = card();
        let odd = scene.meshes.iter_mut().filter(|it| it.name.contains("scaled-map"));
        odd.flat_map(|it| &mut it.uvs).for_each(|uv| *uv += Vec2::splat(0.1));
        let (said, _) = result(&Studio::of(gpu, scene).shoot("oct:rg16:mirrored-winding", |_| {}));
        assert_eq!(said, "mirrored-winding unexplained-tile");
    });
}
