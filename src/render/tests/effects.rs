//! Lights, shadows, ambient occlusion and reflections, each against rays cast on the CPU.

use glam::{DMat3, DVec2, Vec3, dvec2, dvec3, vec3};
use image::RgbaImage;

use super::*;
use crate::{
    catalogue::srgb,
    gpu::tests::with_gpu,
    scene::{
        Alpha, Cone, Lamp, Lamps, Lights, Map, Material, Mesh, Staging, Texture, Wrap, shapes,
    },
};

const FLOOR: f64 = 4.0;

/// A rectangle whose front is the side from which `right` runs right and `up` up.
fn panel(centre: DVec3, right: DVec3, up: DVec3) -> Mesh {
    let at = |uv: DVec2| centre + (2.0 * uv.x - 1.0) * right + (2.0 * uv.y - 1.0) * up;
    shapes::sheet(1, 1, |uv| shapes::vertex(at(uv), right.cross(up)))
}

fn matt() -> Material {
    Material { roughness: 1.0, ..Material::plain("matt", Vec3::splat(0.8)) }
}

/// A floor at y = 0, and one more shape, seen from above and from the front.
fn on_floor(floor: Material, shape: Mesh, material: Material) -> Scene {
    let mut mesh = Mesh::default();
    mesh.append(panel(DVec3::ZERO, FLOOR * DVec3::X, FLOOR * DVec3::NEG_Z), 0);
    mesh.append(shape, 1);
    let staging = Staging::new(dvec3(1.0, 2.5, 5.0), dvec3(0.0, 0.3, 0.0), DVec3::Y);
    Scene::of_one(mesh, vec![floor, material], staging)
}

/// It is 2 wide and 1.5 high, and stands on the floor at z = 0.
fn wall() -> Mesh {
    panel(0.75 * DVec3::Y, DVec3::X, 0.75 * DVec3::Y)
}

/// How far inside the wall's outline a ray passes, if it goes towards the wall's plane. Outside, that is negative.
fn within_wall(from: DVec3, along: DVec3) -> f64 {
    let hit = from - along * from.z / along.z;
    let inside = (1.0 - hit.x.abs()).min(1.5 - hit.y).min(if hit.y > 0.0 { 1.0 } else { -1.0 });
    if from.z * along.z < 0.0 { inside } else { -1.0 }
}

fn viewing(gpu: &Rc<Gpu>, scene: Scene, view: &str) -> (Renderer, Settings) {
    let (renderer, settings) = stage(gpu, scene);
    (renderer, Settings { view: Choice::named(view).unwrap(), mode: mode("oct:rg16"), ..settings })
}

/// Each pixel that shows the floor and not the wall: where on the floor it is, and its colour.
fn floor_of(picture: &RgbaImage, settings: &Settings) -> Vec<(DVec3, [u8; 4])> {
    let (camera, size) = (settings.camera, dvec2(picture.width().into(), picture.height().into()));
    let to_world = DMat3::from_mat4(camera.world_to_view()).transpose();
    let seen = picture.enumerate_pixels().filter_map(|(x, y, color)| {
        let place = (2.0 * dvec2(x.into(), y.into()) + 1.0 - size) / size.y * camera.half_height();
        let ray = to_world * dvec3(place.x, -place.y, -1.0);
        let point = camera.eye - ray * camera.eye.y / ray.y;
        let is_hidden = point.z < 0.0 && within_wall(camera.eye, ray) > -0.1;
        (ray.y < 0.0 && point.abs().max_element() < FLOOR - 0.2 && !is_hidden)
            .then_some((point, color.0))
    });
    seen.collect()
}

#[test]
fn culled_lamps_give_the_light_of_a_loop_over_all_of_them() {
    with_gpu(|gpu| {
        for count in [5, 33, 129, 1025, 4096] {
            let mut random = fastrand::Rng::with_seed(count);
            let mut three = || dvec3(random.f64(), random.f64(), random.f64());
            let size = (20.0 / count as f64).cbrt().min(2.0);
            let lamp = |index| Lamp {
                position: (three() - dvec3(0.5, -0.3, 0.5)) * dvec3(7.0, size, 7.0),
                intensity: (three() * 0.1 * size.powi(3)).as_vec3(),
                range: 2.0 * size,
                cone: (index % 3 == 1).then(|| Cone {
                    axis: (three() - dvec3(0.5, 2.0, 0.5)).normalize(),
                    inner: 0.3,
                    outer: 0.9,
                }),
                bulb_radius: 0.0,
            };
            let lamps = Vec::from_iter((0..count).map(lamp));
            let lights =
                Lights { sun: None, ambient: Vec3::ZERO, lamps: Lamps::Fixed(lamps.clone()) };
            let scene = Scene { lights: Some(lights), ..on_floor(matt(), wall(), matt()) };
            let (mut renderer, settings) = viewing(gpu, scene, "lights");
            let floor = floor_of(
                &picture(&mut renderer, &settings, Size { width: 150, height: 90 }),
                &settings,
            );
            assert!(floor.iter().filter(|(_, color)| color[1] > 20).count() > 300, "{count}");
            for (point, color) in floor {
                // A device may snap vertices to a sixteenth of a pixel, which moves the floor along each ray.
                let [near, exact, far] = [-0.015, 0.0, 0.015].map(|shift| {
                    let at = point + shift * (point - settings.camera.eye).normalize();
                    let of = |lamp: &Lamp| {
                        lamp.illuminance_at(at) * (lamp.position - at).normalize().y as f32
                    };
                    0.8 * lamps.iter().map(of).sum::<Vec3>().as_dvec3()
                });
                // At a roughness of 1 the highlight adds a few percent.
                let [low, high] =
                    [0.99 * near.min(exact).min(far), 1.15 * near.max(exact).max(far)]
                        .map(|it| 255.0 * it.min(DVec3::ONE).map(srgb::from_linear));
                let is_right = |channel: usize| {
                    (low[channel] - 1.0..=high[channel] + 1.0).contains(&color[channel].into())
                };
                assert!((0..3).all(is_right), "{count} lamps at {point}: {color:?}, not {low}");
            }
        }
    });
}

#[test]
fn more_lamps_than_the_limit_are_refused_and_not_dropped() {
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "hall");
        let refusal =
            renderer.record(&Settings { lamp_count: 4097, ..settings }, SMALL).err().unwrap();
        assert_eq!(
            refusal.to_string(),
            "hall: it has 4097 lights besides its sun, past the limit of 4096"
        );
    });
}

#[test]
fn a_shadow_falls_where_a_ray_says_with_no_acne_and_no_gap() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) =
            viewing(gpu, on_floor(matt(), wall(), matt()), "shadows");
        for (to_sun, spec) in [
            ([0.5, 1.0, -1.0], "oct:rg16"),
            ([-0.3, 0.35, -1.0], "oct:rg8"),
            ([1.0, 3.0, -1.0], "xyz:rgba8"),
        ] {
            let to_sun = DVec3::from(to_sun).normalize();
            (settings.light, settings.mode) = (Light::From(to_sun), mode(spec));
            let (mut at_foot, mut soft) = (0, 0);
            for (point, [sunlit, ..]) in floor_of(
                &picture(&mut renderer, &settings, Size { width: 640, height: 360 }),
                &settings,
            ) {
                // The sun is behind the wall, which has only a front. The edge is a few texels wide.
                let inside = within_wall(point, to_sun);
                let most = if point.z > 0.05 {
                    0
                } else if point.z > 0.015 {
                    64
                } else {
                    255
                };
                assert!(inside < 0.15 || sunlit <= most, "{to_sun}: lit at {point}");
                assert!(
                    inside > -0.15 || point.z.abs() < 0.2 || sunlit == 255,
                    "{to_sun}: acne at {point}"
                );
                at_foot += u32::from(inside > 0.15 && point.z < 0.04);
                soft += u32::from((40..215).contains(&sunlit));
            }
            assert!(at_foot > 50 && soft > 100, "{at_foot} {soft}");
        }
    });
}

#[test]
fn a_vast_ground_does_not_make_the_shadows_on_it_coarse() {
    with_gpu(|gpu| {
        let mut scene = on_floor(matt(), wall(), matt());
        let mut ground = Mesh::default();
        ground.append(panel(-1e-3 * DVec3::Y, 500.0 * DVec3::X, 500.0 * DVec3::NEG_Z), 0);
        scene.instances.push(crate::scene::Instance { mesh: 1, ..scene.instances[0].clone() });
        scene.meshes.push(ground);
        let (mut renderer, mut settings) = viewing(gpu, scene, "shadows");
        let to_sun = dvec3(0.5, 1.0, -1.0).normalize();
        settings.light = Light::From(to_sun);
        let picture = picture(&mut renderer, &settings, Size { width: 640, height: 360 });
        for (point, [sunlit, ..]) in floor_of(&picture, &settings) {
            let inside = within_wall(point, to_sun);
            let is_clear = inside.abs() > 0.15 && point.z.abs() > 0.2;
            assert!(!is_clear || sunlit == if inside > 0.0 { 0 } else { 255 }, "at {point}");
        }
        // This corner shows the ground far outside the shadow map.
        assert_eq!(picture.get_pixel(0, 60)[0], 255);
    });
}

#[test]
fn a_hole_that_alpha_cuts_lets_the_sun_through() {
    with_gpu(|gpu| {
        let left_half = RgbaImage::from_fn(64, 1, |x, _| {
            image::Rgba([255, 255, 255, if x < 32 { 255 } else { 0 }])
        });
        let color_map = Some(Map::of(Arc::new(Texture::of("half", left_half)), Wrap::Clamp));
        let cut = Material { color_map, alpha: Alpha::Mask { factor: 1.0, cutoff: 0.5 }, ..matt() };
        let (mut renderer, mut settings) = viewing(gpu, on_floor(matt(), wall(), cut), "shadows");
        settings.light = Light::From(dvec3(0.0, 1.0, -1.0).normalize());
        let floor = floor_of(&picture(&mut renderer, &settings, SMALL), &settings);
        let at = |x: f64| {
            floor.iter().find(|(point, _)| point.distance(dvec3(x, 0.0, 0.7)) < 0.1).unwrap().1[0]
        };
        assert_eq!([at(-0.5), at(0.5)], [0, 255]);
    });
}

#[test]
fn a_corner_is_occluded_and_an_open_plane_is_not_unless_the_space_is_wrong() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = viewing(gpu, on_floor(matt(), wall(), matt()), "ssao");
        let mut open_and_corner = |spec, space| {
            settings.mode = mode(spec);
            settings.mode.space = space;
            let floor = floor_of(&picture(&mut renderer, &settings, SMALL), &settings);
            let open =
                floor.iter().filter(|(point, _)| point.length() > 2.4).map(|it| it.1[0]).min();
            let corner = floor
                .iter()
                .filter(|(point, _)| point.x.abs() < 0.7 && (0.03..0.1).contains(&point.z));
            (open.unwrap(), corner.map(|it| it.1[0]).max().unwrap())
        };
        for (spec, space) in
            [("oct:rg16", Space::World), ("oct:rg8", Space::World), ("spheremap:rg8", Space::View)]
        {
            let (open, corner) = open_and_corner(spec, space);
            assert!(open == 255 && corner < 215, "{spec}: {open}, {corner}");
        }
        assert!(open_and_corner("oct:rg16:ssao-wrong-space", Space::World).0 < 235);
    });
}

#[test]
fn a_mirror_image_falls_where_a_ray_says_unless_the_decoder_is_wrong() {
    with_gpu(|gpu| {
        let mirror =
            Material { roughness: 0.0, metallic: 1.0, ..Material::plain("mirror", Vec3::ONE) };
        let glowing = Material {
            emissive: vec3(0.7, 0.0, 0.0),
            roughness: 1.0,
            ..Material::plain("red", Vec3::ZERO)
        };
        let (mut renderer, mut settings) = viewing(gpu, on_floor(mirror, wall(), glowing), "lit");
        (settings.shading, settings.camera.target.y) = (Shading::Studio, 0.0);
        let plain = floor_of(&picture(&mut renderer, &settings, SMALL), &settings);
        settings.effects = Effects::from_names("ssr").unwrap();
        let mut misplaced = |spec| {
            settings.mode = mode(spec);
            let floor = floor_of(&picture(&mut renderer, &settings, SMALL), &settings);
            let wrong = floor.iter().zip(&plain).filter(|((point, color), (_, of_environment))| {
                let inside = within_wall(*point, (point - settings.camera.eye).reflect(DVec3::Y));
                // A ray may step over the last part of the wall.
                let is_red = color[0] > 200 && color[1] < 30;
                let is_unchanged = (0..3).all(|it| color[it].abs_diff(of_environment[it]) <= 1);
                point.z > 0.1 && (inside > 0.25 && !is_red || inside < -0.15 && !is_unchanged)
            });
            wrong.count()
        };
        assert_eq!(misplaced("oct:rg16"), 0);
        assert!(misplaced("oct:rg16:ssr-wrong-decoder") > 1000);
    });
}

#[test]
fn every_effect_decodes_with_the_mode_of_its_own_side() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = built_in(gpu, "hall");
        let (size, broken) = (Size { width: 160, height: 90 }, mode("oct:rg16:no-swap"));
        (settings.mode, settings.taa_frames) = (mode("oct:rg16"), 2);
        for effect in Effect::all() {
            settings.view = Choice::named(effect.name()).unwrap();
            let [left, right] = [&settings.mode, &broken]
                .map(|it| picture(&mut renderer, &settings.with_only(it.clone()), size));
            let compared =
                Settings { compare: Some(Compare::with(broken.clone())), ..settings.clone() };
            let expected = RgbaImage::from_fn(size.width, size.height, |x, y| {
                if x < 80 { left[(x, y)] } else { right[(x, y)] }
            });
            assert!(
                expected != left && picture(&mut renderer, &compared, size) == expected,
                "{effect}"
            );
        }
    });
}

#[test]
fn a_target_of_half_floats_adds_no_bands_under_the_stretch() {
    with_gpu(|gpu| {
        let (mut renderer, mut settings) = built_in(gpu, "showroom");
        (settings.mode, settings.effects) = (mode("oct:rg16"), Effects::NONE);
        let direct = picture(&mut renderer, &settings, SMALL);
        (settings.effects, settings.taa_frames) = (Effects::from_names("taa").unwrap(), 1);
        let in_high_range = picture(&mut renderer, &settings, SMALL);
        assert!(direct.iter().zip(in_high_range.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    });
}
