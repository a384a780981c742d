//! The cameras and settings that several steps share.

use glam::{DVec3, dvec3};

use crate::{
    lessons::course::Step,
    render::{ErrorScale, Shading, Space, VertexStorage},
    scene::{Camera, fold},
};

pub const PLAIN: Step = Step {
    caption: "",
    try_this: "",
    scene: "sphere",
    mode: "oct:rg8",
    is_fault_harmless: false,
    compare: None,
    space: Space::World,
    view: "lit",
    shading: None,
    effects: None,
    shows_costs: false,
    error_scale: ErrorScale::Logarithmic,
    camera: None,
    camera_turns: false,
    to_light: None,
    stretch: None,
    metal_of_roughness: None,
    directx_maps: false,
    vertex_storage: VertexStorage::Float,
    shows_environment: false,
    lacks_border: false,
    has_arrows: false,
    morph: 0.0,
    code_bits: None,
};

pub const fn from(eye: DVec3) -> Option<Camera> {
    Some(Camera::new(eye, DVec3::ZERO))
}

pub const FROM_THE_SIDE: Option<Camera> = from(dvec3(-3.5, 0.0, 0.0));
pub const FROM_BEHIND: Option<Camera> = from(dvec3(0.0, 0.0, -3.5));
pub const FROM_THE_FRONT: Option<Camera> = from(dvec3(0.0, 0.0, 3.5));
pub const AT_THE_BALL: Option<Camera> = from(dvec3(1.5, 1.2, 4.2));
pub const AT_THE_CUBE: Option<Camera> = from(dvec3(-4.3, 2.6, 0.0));
pub const AT_THE_PLATE: Option<Camera> =
    Some(Camera::new(dvec3(3.0, 0.0, 0.55), dvec3(0.0, 0.0, 0.55)));

pub const AT_THE_EQUATOR: Option<Camera> = from(dvec3(2.9, -1.4, -1.8));

pub const FOLD: Step = Step {
    scene: "fold",
    camera: from(fold::EYE_ON_THE_OPENING),
    to_light: Some(fold::EYE_ON_THE_OPENING),
    ..PLAIN
};
pub const ARMOR: Step = Step {
    scene: "armor",
    camera: Some(Camera::new(dvec3(2.3, 0.5, 2.2), dvec3(0.0, 0.0, -0.2))),
    ..PLAIN
};
pub const TRAY: Step = Step {
    scene: "showroom",
    effects: Some("none"),
    stretch: Some(1.0),
    camera: Some(Camera {
        fov_deg: 8.0,
        ..Camera::new(dvec3(-6.4, 3.9, -0.5), dvec3(-0.62, 0.0, -0.55))
    }),
    ..PLAIN
};
pub const HALL: Step = Step { scene: "hall", mode: "oct:rg16", ..PLAIN };
pub const DECALS: Step = Step { scene: "decals", ..PLAIN };
pub const TURNING: Step = Step {
    effects: Some("ssr"),
    camera_turns: true,
    camera: Some(Camera {
        fov_deg: 52.0,
        ..Camera::new(dvec3(0.0, 1.6, 0.0), dvec3(8.0, 1.2, 0.0))
    }),
    ..HALL
};
pub const METAL_BALL: Step = Step {
    mode: "oct:rg16",
    shading: Some(Shading::Studio),
    metal_of_roughness: Some(0.5),
    camera: Some(Camera::new(dvec3(0.0, 0.0, -4.4), dvec3(-1.05, 0.0, 0.0))),
    shows_environment: true,
    ..PLAIN
};
pub const ERROR_TO_ONE_DEGREE: Step =
    Step { view: "error", error_scale: ErrorScale::UpTo(1.0), ..PLAIN };
/// Near enough for the cells of single codes to show.
pub const CLOSE_UP: Step = Step {
    camera: Some(Camera { fov_deg: 7.0, ..Camera::new(dvec3(1.7, 1.7, 1.7), DVec3::ZERO) }),
    ..ERROR_TO_ONE_DEGREE
};

pub const VERTEX_ERROR: Step = Step {
    mode: "oct:rg16",
    scene: "armor",
    camera: AT_THE_PLATE,
    error_scale: ErrorScale::UpTo(0.4),
    ..ERROR_TO_ONE_DEGREE
};
pub const PLATE_LIT_FROM_ABOVE: Step =
    Step { scene: "armor", camera: AT_THE_PLATE, to_light: Some(dvec3(0.4, 0.9, 0.0)), ..PLAIN };
