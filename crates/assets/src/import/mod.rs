//! Models as people really export them. `docs/formats.md` says what is read, repaired and refused.

pub mod containers;
mod face;
mod fbx;
#[cfg(test)]
mod format_tests;
pub mod gltf;
pub mod images;
mod lone_map;
mod mtl;
mod names;
pub mod normals;
mod obj;
mod obj_parser;
mod obj_vertices;
mod polygon;
mod raw_mesh;
mod statements;
mod store;
#[cfg(test)]
pub mod tests;
mod textures;
mod winding;

use std::{
    borrow::Cow,
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    thread::JoinHandle,
};

use anyhow::{Result, bail, ensure};
use foldhash::HashSet;
use glam::dvec3;

pub use self::store::Store;
use self::textures::Textures;
use crate::{
    io::{files, limits},
    scene::{
        FileProblem, Instance, Lights, Material, Mesh, NamedCamera, ProblemKind, Scene, Staging,
        Unread, bounds,
    },
};

/// Which meshes get tangents.
#[derive(Clone, Copy, PartialEq)]
pub enum Tangents {
    WhereMapped,
    Always,
}

/// How much of a model's file has been read, for another thread to show.
#[derive(Default)]
pub struct Progress(AtomicU32);

impl Progress {
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.0.load(Ordering::Relaxed))
    }

    fn set(&self, fraction: f32) {
        self.0.store(fraction.to_bits(), Ordering::Relaxed);
    }
}

/// What an importer works with, and what it has made so far.
struct Import<'a> {
    path: &'a Path,
    store: Store,
    tangents: Tangents,
    progress: &'a Progress,
    textures: Textures,
    meshes: Vec<Mesh>,
    instances: Vec<Instance>,
    materials: Vec<Material>,
    lights: Option<Lights>,
    cameras: Vec<NamedCamera>,
    warnings: Vec<String>,
    said_once: HashSet<String>,
    problems: Vec<FileProblem>,
    unread: BTreeSet<Unread>,
}

impl<'a> Import<'a> {
    fn new(path: &'a Path, store: Store, tangents: Tangents, progress: &'a Progress) -> Self {
        let (meshes, instances, materials, textures, lights, cameras) = Default::default();
        let (warnings, said_once, problems, unread) = Default::default();
        Self {
            path,
            store,
            tangents,
            progress,
            textures,
            meshes,
            instances,
            materials,
            lights,
            cameras,
            warnings,
            said_once,
            problems,
            unread,
        }
    }

    /// Of the whole model, however often it comes up.
    fn warn_once(&mut self, text: &str) {
        if self.said_once.insert(text.into()) {
            self.warnings.push(format!("{}: {text}", self.path.display()));
        }
    }

    fn report(
        &mut self,
        kind: ProblemKind,
        place: String,
        message: String,
        material: Option<usize>,
    ) {
        let warning = format!("{place}: {message}");
        self.warnings.extend(self.said_once.insert(warning.clone()).then_some(warning));
        self.problems.push(FileProblem { kind, place, message, material });
    }
}

/// What a file holds, by its extension.
#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Obj,
    Gltf,
    Fbx,
    Map,
}

impl FileKind {
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match files::extension(path).as_str() {
            "obj" => Self::Obj,
            "gltf" | "glb" => Self::Gltf,
            "fbx" => Self::Fbx,
            other if images::EXTENSIONS.contains(&other) => Self::Map,
            "glsl" | "hlsl" | "wgsl" | "frag" | "ush" | "slang" => {
                bail!(
                    "{0}: this is a shader, not a model. To use it as the codec, run `octalab --codec {0}`",
                    path.display()
                )
            }
            _ => bail!(
                "{}: only .obj, .gltf, .glb and .fbx models, and images, can be opened; export it from your modelling tool as .glb, or convert it with `assimp export FILE out.glb`",
                path.display()
            ),
        })
    }
}

/// A model, or a lone normal map on a plate and a sphere.
pub fn model(path: &Path, tangents: Tangents, progress: &Progress) -> Result<Scene> {
    load(Import::new(path, Store::disk(), tangents, progress), None)
}

/// One of many models. They share `store`, so that a folder is listed once for them all.
pub fn model_in(store: &Store, path: &Path) -> Result<Scene> {
    load(Import::new(path, store.clone(), Tangents::WhereMapped, &Progress::default()), None)
}

/// The model as it would be if its file held `bytes`.
pub fn model_from(path: &Path, bytes: &[u8]) -> Result<Scene> {
    load(Import::new(path, Store::disk(), Tangents::WhereMapped, &Progress::default()), Some(bytes))
}

/// A model that is being loaded on another thread, and made into a `T` there.
pub struct Loading<T> {
    pub path: PathBuf,
    pub progress: Arc<Progress>,
    thread: JoinHandle<Result<T>>,
}

impl<T: Send + 'static> Loading<T> {
    pub fn start(path: PathBuf, then: impl FnOnce(Scene) -> T + Send + 'static) -> Self {
        let progress = Arc::new(Progress::default());
        let (own_path, own_progress) = (path.clone(), progress.clone());
        let load = move || model(&own_path, Tangents::WhereMapped, &own_progress).map(then);
        Self { path, progress, thread: std::thread::spawn(load) }
    }

    pub fn is_done(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Result<T> {
        self.thread
            .join()
            .unwrap_or_else(|_| bail!("{}: it could not be read", self.path.display()))
    }
}

fn load(mut import: Import, bytes: Option<&[u8]>) -> Result<Scene> {
    let (path, kind) = (import.path, FileKind::of(import.path)?);
    let bytes =
        bytes.map_or_else(|| import.store.read(path).map(Cow::Owned), |given| Ok(given.into()))?;
    match kind {
        FileKind::Obj => obj::read(&mut import, bytes),
        FileKind::Gltf => gltf::read(&mut import, &{ bytes }),
        FileKind::Fbx => fbx::read(&mut import, &{ bytes }),
        FileKind::Map => lone_map::read(&mut import, &{ bytes }),
    }?;
    let Import {
        meshes, instances, materials, lights, cameras, warnings, problems, unread, ..
    } = import;
    let (name, is_lone_map) = (
        path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        kind == FileKind::Map,
    );
    let scene = Scene {
        name,
        meshes,
        instances,
        materials,
        lights,
        cameras,
        warnings,
        problems,
        unread,
        is_lone_map,
        ..Scene::empty()
    };
    Ok(Scene { staging: staging(&scene, path)?, ..scene })
}

fn staging(scene: &Scene, path: &Path) -> Result<Staging> {
    let (low, high) = bounds(scene.points());
    let name = path.display();
    ensure!(
        low.abs().max(high.abs()).max_element() < limits::COORDINATE,
        "{name}: it reaches past {:e} from the origin",
        limits::COORDINATE
    );

    let centre = low.midpoint(high);
    // A camera needs a distance that rounding does not swallow.
    let least = (1e-11 * centre.length()).max(1.0 / limits::COORDINATE);
    let radius = low.distance(high) / 2.0;
    let radius = if radius > 1.0 / limits::COORDINATE { radius.max(least) } else { least.max(1.0) };
    // From the front and the side, so that both a flat model and normals with z < 0 are in view.
    let (to_eye, to_light) = match scene.is_lone_map {
        false => (dvec3(1.0, 0.55, 0.9), dvec3(0.3, 0.75, 0.6)),
        true => (dvec3(0.0, 0.0, 1.5), dvec3(-0.5, 0.7, 0.5)),
    };
    let shows_a_front =
        scene.placed_meshes().any(|(mesh, to_world)| mesh.shows_a_front(to_world, to_eye));
    let side = if shows_a_front { 1.0 } else { -1.0 };
    let staging = Staging::new(centre + side * radius * to_eye, centre, side * to_light);
    Ok(Staging { is_framed: true, ..staging })
}

fn check_triangle_count(count: usize) -> Result<()> {
    ensure!(
        count <= limits::TRIANGLES,
        "it has more triangles than the limit of {}",
        limits::TRIANGLES
    );
    Ok(())
}
