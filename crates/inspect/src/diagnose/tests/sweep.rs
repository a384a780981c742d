//! Generated scenes, layouts and faults. The scenes are ray cast and the codecs written out here, so
//! none of it is the renderer's or the catalogue's work. The judge uses only what was planted.
//!
//! `SWEEP=1000..1400` runs other seeds.

use fastrand::Rng;
use glam::{DMat3, dvec3};

use super::{
    engine::{ENGINES, Engine},
    scene::{Aid, Bumps, FLOOR, HEIGHT, Scene, WIDTH},
    *,
};

const HARMLESS: [&str; 4] = ["none", "dithered", "centred", "floored"];
/// The catalogue has no name for these.
const NAMELESS: [&str; 8] = [
    "sky",
    "decal",
    "noise",
    "lost-directions",
    "mirrored-side",
    "squared",
    "leaning-mesh",
    "edges-only",
];
#[rustfmt::skip]
const OF_CODES: [(&str, Extent); 21] = [
    ("none", Extent::All), ("none", Extent::All), ("none", Extent::All), ("sky", Extent::All), ("decal", Extent::All),
    ("gamma", Extent::All), ("gamma", Extent::Part), ("clamped-write", Extent::All), ("clamped-write", Extent::Part),
    ("negated", Extent::All), ("rows-flipped", Extent::All), ("edges-only", Extent::All), ("noise", Extent::All),
    ("lost-directions", Extent::All), ("mirrored-side", Extent::All), ("remapped-twice", Extent::All),
    ("dithered", Extent::All), ("centred", Extent::All), ("floored", Extent::All), ("squared", Extent::All), ("leaning-mesh", Extent::All),
];
#[rustfmt::skip]
const OF_DECODER: [(&str, Extent); 10] = [
    ("none", Extent::All), ("no-unfold", Extent::All), ("no-unfold", Extent::Part), ("no-swap", Extent::All),
    ("no-swap", Extent::Part), ("missing-remap", Extent::All), ("wrong-decoder", Extent::All),
    ("no-sign-extension", Extent::All), ("no-normalize", Extent::All), ("not-finite", Extent::All),
];

#[derive(Clone, Copy, Debug)]
pub enum Extent {
    All,
    /// Half of the screen, or some meshes.
    Part,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// Of the scene, and of whatever the other fields leave open.
    pub seed: u64,
    pub engine: Engine,
    pub fault: &'static str,
    pub extent: Extent,
    pub bumps: Bumps,
    pub is_in_view_space: bool,
    pub is_decoded: bool,
    pub aid: Aid,
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// A fault has its name.
    Named,
    /// Correct data is healthy, with its encoding and layout.
    Cleared,
    /// The catalogue lacks the encoding or the fault, and the verdict claims neither.
    Declined,
    /// The frame hardly has the pixels that a fault would change, and no wrong name is given.
    OutOfView,
    Unnamed(String),
    /// A `healthy` or a `fault` that would mislead.
    Wrong(String),
}

impl Case {
    pub fn of(seed: u64) -> Self {
        let random = &mut Rng::with_seed(!seed);
        let aid = [Aid::Reference, Aid::Depth, Aid::ByteReference, Aid::Depth][seed as usize % 4];
        let is_decoded = random.usize(..4) == 0;
        let &(fault, extent) =
            random.choice(if is_decoded { &OF_DECODER[..] } else { &OF_CODES }).unwrap();
        let suits = |engine: &&Engine| {
            (!is_decoded || engine.encoding == "oct" && engine.bits != 12)
                && match fault {
                    "gamma" | "clamped-write" | "remapped-twice" | "squared" => !engine.is_signed,
                    "wrong-decoder" | "missing-remap" | "centred" | "floored" => !engine.is_signed,
                    "no-sign-extension" => engine.is_signed,
                    _ => true,
                }
        };
        let engine = *random.choice(ENGINES.iter().filter(suits).collect::<Vec<_>>()).unwrap();
        let bumps = [Bumps::None, Bumps::Grain(0.12), Bumps::Waves(0.08), Bumps::Waves(0.16)];
        let is_in_view_space =
            !is_decoded && (!["oct", "xyz"].contains(&engine.encoding) || random.usize(..4) == 0);
        let bumps = random.choice(bumps).unwrap();
        Self { seed, engine, fault, extent, bumps, is_in_view_space, is_decoded, aid }
    }

    pub fn scene(&self) -> Scene {
        Scene::new(&mut Rng::with_seed(self.seed), self.bumps)
    }

    /// Each pixel's codes, or its decoded normal.
    pub fn contents(&self, scene: &Scene) -> Vec<DVec3> {
        let random = &mut Rng::with_seed(self.seed);
        let space = if self.is_in_view_space { scene.to_view } else { DMat3::IDENTITY };
        let part = random.usize(..3);
        let mut content = |pixel: usize| {
            let (hit, x, y) = (scene.hits[pixel]?, pixel % WIDTH, pixel / WIDTH);
            let is_in_part = [x < WIDTH / 2, y < HEIGHT / 2, hit.object % 2 == 0][part];
            let fault =
                if is_in_part || matches!(self.extent, Extent::All) { self.fault } else { "none" };
            let (n, noise) =
                (space * hit.normal, DVec3::from([(); 3].map(|()| random.f64() - 0.5)));
            let n = match fault {
                "sky" if y < HEIGHT / 2 && !(1..3).contains(&hit.object) => return None,
                "lost-directions" if n.y < -0.3 => return None,
                "mirrored-side" if n.y < 0.0 => n * dvec3(-1.0, 1.0, 1.0),
                "negated" if hit.object == 1 => -n,
                "leaning-mesh" if hit.object == 1 => DMat3::from_rotation_x(0.55) * n,
                "decal" if hit.object == FLOOR && x < WIDTH / 3 => {
                    (n + dvec3(0.3, -0.5, 0.02 * (pixel % 20) as f64)).normalize()
                }
                "noise" => noise.normalize(),
                "not-finite" if pixel.is_multiple_of(997) => return Some(DVec3::NAN),
                _ => n,
            };
            let codes = self.engine.encode(n, fault, noise);
            Some(if self.is_decoded { self.engine.decode(codes, fault) } else { codes })
        };
        let all: Vec<_> =
            (0..scene.hits.len()).map(|pixel| content(pixel).unwrap_or_default()).collect();
        let resolved = |pixel: usize| {
            let other = pixel + usize::from(!(pixel + 1).is_multiple_of(WIDTH));
            let [own, its] = [pixel, other].map(|at| scene.hits[at].map(|hit| hit.object));
            if own == its { all[pixel] } else { all[pixel].midpoint(all[other]).round() }
        };
        match self.fault {
            "edges-only" => (0..all.len()).map(resolved).collect(),
            "rows-flipped" => all.chunks(WIDTH).rev().flatten().copied().collect(),
            _ => all,
        }
    }

    pub fn buffer(&self, scene: &Scene, contents: &[DVec3]) -> Texture {
        // The other channels hold a material, and a gradient.
        let texel = |(pixel, codes): (usize, &DVec3)| {
            let material = scene.hits[pixel].map_or(0, |hit| 13 * hit.object as u32 + 9);
            self.engine.texel(*codes, [material, (pixel % WIDTH / 2) as u32, material + 3, 100])
        };
        if self.is_decoded {
            floats(WIDTH, contents.iter().copied().map(Some))
        } else {
            texture(
                WIDTH,
                4,
                self.engine.element(),
                contents.iter().enumerate().flat_map(texel).collect(),
            )
        }
    }

    pub fn diagnose(&self, scene: &Scene, buffer: Texture) -> Diagnosis {
        diagnose(&scene.observe(buffer, self.aid, self.seed / 4, Known::default()))
    }

    /// Whether a viewer would see the fault: on 1% of the geometry, normals are 20 degrees off or a
    /// fifth too short. With a reference, 5 degrees on a tenth as many pixels will do.
    fn is_visible(&self, scene: &Scene, contents: &[DVec3]) -> bool {
        let (one_in, angle) = if self.aid == Aid::Depth { (100, 20.0) } else { (1000, 5.0) };
        let lit = |content: &DVec3| {
            if self.is_decoded { *content } else { self.engine.decode(*content, "none") }
        };
        let correct = Self { fault: "none", ..*self }.contents(scene);
        let is_wrong = |(own, correct): (DVec3, DVec3)| {
            crate::catalogue::angle_deg(correct, own) > angle || own.length() < 0.8
        };
        let pairs = contents.iter().zip(&correct).zip(&scene.hits).filter(|(_, hit)| hit.is_some());
        let wrong =
            pairs.map(|((own, correct), _)| (lit(own), lit(correct))).filter(|it| is_wrong(*it));
        self.fault == "not-finite" || one_in * wrong.count() > scene.hits.iter().flatten().count()
    }

    pub fn outcome(&self) -> Outcome {
        let scene = self.scene();
        let (contents, fault) = (self.contents(&scene), self.fault);
        let found = self.diagnose(&scene, self.buffer(&scene, &contents));

        let best = found.candidates.first();
        let has_encoding = best.is_some_and(|it| it.encoding == self.engine.encoding)
            || found.alternatives.contains(&self.engine.encoding);
        // Decoded normals may show no more than that they are three components.
        let is_located = match self.is_decoded {
            true => {
                has_encoding
                    || best.is_some_and(|candidate| {
                        ["xyz", "unknown"].contains(&candidate.encoding)
                            && candidate.fault == "none"
                    })
            }
            false => has_encoding && found.layout == Some(self.engine.channels()),
        };
        let is_flipped = has_finding(&found, "rows-flipped");
        let is_blamed = !has_finding(&found, "hemisphere-only")
            && best.map(|it| (it.fault, is_flipped))
                == Some(match fault {
                    "rows-flipped" => ("none", true),
                    "not-finite" if has_finding(&found, fault) => ("none", false),
                    _ => (fault, false),
                });
        let is_nameless =
            NAMELESS.contains(&fault) || ["cylindrical", "slope"].contains(&self.engine.encoding);
        let is_harmless = HARMLESS.contains(&fault);
        // Only where a missing unfold would show can a frame clear a decoder.
        let shown = if is_harmless && self.is_decoded {
            Self { fault: "no-unfold", ..*self }
        } else {
            *self
        };
        let is_out_of_view = || {
            !HARMLESS.contains(&shown.fault) && !shown.is_visible(&scene, &shown.contents(&scene))
        };
        let said = || format!("{self:?}\n    {}", found.report()[0]);
        match found.kind() {
            Kind::Healthy if is_located && is_harmless => Outcome::Cleared,
            Kind::Healthy if is_located && is_out_of_view() => Outcome::OutOfView,
            Kind::Fault if is_located && is_blamed => Outcome::Named,
            Kind::Healthy | Kind::Fault => Outcome::Wrong(said()),
            _ if is_nameless => Outcome::Declined,
            _ if is_out_of_view() => Outcome::OutOfView,
            _ => Outcome::Unnamed(said()),
        }
    }
}

#[test]
fn no_verdict_is_wrong_and_nearly_every_case_is_named() {
    let seeds = std::env::var("SWEEP").unwrap_or("0..40".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let [mut named, mut cleared, mut declined, mut out_of_view, mut unnamed, mut wrong] = [0; 6];
    for outcome in seeds.map(|seed| Case::of(seed).outcome()) {
        match outcome {
            Outcome::Named => named += 1,
            Outcome::Cleared => cleared += 1,
            Outcome::Declined => declined += 1,
            Outcome::OutOfView => out_of_view += 1,
            Outcome::Unnamed(said) => {
                unnamed += 1;
                println!("unnamed {said}");
            }
            Outcome::Wrong(said) => {
                wrong += 1;
                println!("WRONG {said}");
            }
        }
    }
    println!(
        "{named} faults named, {cleared} healthy cases cleared, {unnamed} unnamed and {wrong} wrong"
    );
    println!(
        "{declined} outside the catalogue declined, and {out_of_view} with their fault out of view"
    );
    assert!(wrong == 0 && named + cleared >= 9 * unnamed);
}
