//! A reading of the card, in words.

use glam::{DMat3, DVec3, dvec2};
use image::{Rgba, RgbaImage};

use super::{
    causes::{self, Scope},
    evidence::{CardEvidence, Seen},
    light::POINTS,
    normal_view::NormalView,
};
use crate::{
    card::{self, SIZE},
    catalogue::Fault,
    diagnose::{
        model::axis_changes,
        report::{CardReport, DataFinding, Diagnosis, TileReport, TileVerdict},
        verdict::{CardDoubt, Doubt, Verdict},
    },
    registry::names,
};

const PIXELS_PER_CELL: f64 = 160.0;

pub fn describe(reading: Option<&CardEvidence>, verdict: &Verdict) -> Diagnosis {
    let tiles = Vec::from_iter(
        reading
            .iter()
            .flat_map(|it| it.tiles.iter().zip(&it.best().misfits))
            .map(|(seen, misfit)| tile(seen, *misfit, verdict)),
    );
    let named = |wanted| {
        Vec::from_iter(tiles.iter().filter(|it| it.verdict == wanted).map(|it| it.name)).join(", ")
    };
    let kind = if reading.is_some_and(|it| it.normal_view.is_some()) {
        "a normal view"
    } else {
        "a lit picture"
    };
    let mut diagnosis = Diagnosis::of(
        verdict,
        match verdict {
            Verdict::Healthy(_) => format!(
                "Every tile of the test card that your engine draws agrees with the plain ones. It was read as {kind}."
            ),
            Verdict::Fault(it) => format!(
                "The test card shows {}.",
                Vec::from_iter(it.faults().iter().map(|it| it.name)).join(" and ")
            ),
            Verdict::Unexplained(_) => format!(
                "No known cause explains these tiles of the test card: {}.",
                named(TileVerdict::Unexplained)
            ),
            Verdict::Insufficient(doubt) => {
                match (doubt, reading.and_then(|it| it.normal_view.as_ref())) {
                    (
                        Doubt::Card(CardDoubt::AmbiguousColors),
                        Some(NormalView { fault: Some(fault), alternatives, .. }),
                    ) => format!(
                        "The normals are wrong, but {fault} and {} give these same colours. A capture can tell them apart.",
                        alternatives.join(" and ")
                    ),
                    _ => advice(doubt).into(),
                }
            }
        },
    );
    if let Some(reading) = reading {
        if let Verdict::Healthy(accepted) | Verdict::Fault(accepted) = verdict {
            diagnosis
                .findings
                .extend(accepted.faults().iter().map(|fault| finding(reading, fault)));
            accepted.faults().iter().for_each(|fault| diagnosis.add(fix(fault)));
            diagnosis.untested = reading.unseen();
            if !diagnosis.untested.is_empty() {
                diagnosis.add(format!(
                    "This picture cannot show: {}.",
                    names(diagnosis.untested.iter().copied())
                ));
            }
        } else {
            let unlike = tiles
                .iter()
                .filter(|it| it.seen != AS_PLAIN)
                .map(|it| format!("    {}: {}\n", it.name, it.seen));
            Some(unlike.collect::<String>()).filter(|it| !it.is_empty()).into_iter().for_each(
                |it| diagnosis.add(format!("What the tiles look like:\n{}", it.trim_end())),
            );
        }
        if !named(TileVerdict::NotSupported).is_empty() {
            diagnosis.add(format!(
                "Not supported by your engine, and so not tested: {}.",
                named(TileVerdict::NotSupported)
            ));
        }
        reading
            .normal_view
            .iter()
            .for_each(|it| diagnosis.add(space_and_bits(it, reading.view.is_head_on())));
    }
    if let Verdict::Healthy(_) = verdict {
        let alike = if kind == "a lit picture" {
            "a fault that bends every tile alike, which a normal view shows; "
        } else {
            ""
        };
        diagnosis.add(format!("A card cannot test: {alike}normals that face away from +Z, where most G-buffer faults lie; tangents on curved meshes; or your own models, which `octalab check` does."));
    }
    diagnosis.card =
        Some(CardReport { version: card::VERSION, tiles, straightened: reading.map(straightened) });
    diagnosis
}

const AS_PLAIN: &str = "as the plain tiles";

fn tile(seen: &Seen, misfit: f64, verdict: &Verdict) -> TileReport {
    type Bend = fn(DVec3) -> DVec3;
    let bends: [(_, Bend); 7] = [
        ("upside down", |n| n.with_y(-n.y)),
        ("left for right", |n| n.with_x(-n.x)),
        ("a dent", |n| (-n).with_z(n.z)),
        ("turned left", |n| card::QUARTER_TURN * n),
        ("turned right", |n| card::QUARTER_TURN.transpose() * n),
        ("flat", |_| DVec3::Z),
        ("flatter", |n| n.with_z(2.5 * n.z).normalize()),
    ];
    let nearest = bends
        .iter()
        .map(|(words, bend)| (seen.misfit_if(bend), *words))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    let words = match nearest {
        _ if seen.shows_cross() => "not drawn",
        _ if seen.misfit_if(|n| n) <= 1.0 => AS_PLAIN,
        Some((..=1.0, words)) => words,
        _ if seen.is_inverted() => "facing away",
        _ => "unlike the plain tiles",
    };
    let verdict = match verdict {
        _ if !seen.is_supported => TileVerdict::NotSupported,
        Verdict::Insufficient(_) => TileVerdict::Insufficient,
        _ if misfit > 1.0 => TileVerdict::Unexplained,
        _ if words == AS_PLAIN => TileVerdict::Healthy,
        Verdict::Unexplained(_) => TileVerdict::Unexplained,
        _ => TileVerdict::Fault,
    };
    let cell = [dvec2(-0.48, 0.39), dvec2(0.48, -0.58)]
        .map(|it| dvec2(seen.centre.x + it.x, SIZE.y - seen.centre.y - it.y) * PIXELS_PER_CELL);
    TileReport { name: seen.tile.name, verdict, seen: words, cell }
}

fn finding(reading: &CardEvidence, fault: &'static Fault) -> DataFinding {
    let all = &reading.best().causes;
    let Some(cause) = all.iter().find(|it| it.fault == fault) else {
        let proviso = if fault.name == "gamma" {
            " If only your debug view goes through the sRGB curve, the normals themselves are right."
        } else {
            ""
        };
        return DataFinding::new(
            fault.name,
            1.0,
            format!("{} It shows on the whole card.{proviso}", fault.summary),
        );
    };
    let others = Vec::from_iter(all.iter().copied().filter(|it| it.fault != fault));
    let is_changed = |seen: &&Seen| {
        seen.is_supported
            && causes::predict(seen.tile, all, &POINTS)
                != causes::predict(seen.tile, &others, &POINTS)
    };
    let tiles = Vec::from_iter(reading.tiles.iter().filter(is_changed).map(|it| it.tile.name));
    let note = match cause.scope {
        Scope::StoredTangents => " Only meshes with stored tangents have it.",
        Scope::NoTangents => " Only meshes without stored tangents have it.",
        _ if fault.name == "ignore-negative-scale" => {
            " glTF does not spell this out, but only so does a mirrored instance look like its mirror image."
        }
        Scope::Everywhere => "",
    };
    let share = tiles.len() as f64 / reading.tiles.len() as f64;
    DataFinding::new(
        fault.name,
        share,
        format!("{} It shows in: {}.{note}", fault.summary, tiles.join(", ")),
    )
}

fn fix(fault: &Fault) -> String {
    let mut text = format!("To fix {fault}: {}", fault.fix);
    if !fault.wrong.is_empty() {
        text += &format!("\n    wrong:  {}\n    right:  {}", fault.wrong, fault.right);
    }
    if !fault.scene.is_empty() {
        let view = if fault.is_of_tangent_frame() { "" } else { " --view normals" };
        text += &format!(
            "\nTo see the same fault in the demo:\n    octalab --scene {}{view} --fault {fault}",
            card::NAME
        );
    }
    text
}

fn space_and_bits(view: &NormalView, is_head_on: bool) -> String {
    let space = match axis_changes().find(|it| it.abs_diff_eq(view.rotation, 0.06)) {
        Some(_) if is_head_on => {
            "in world space or in view space; look at the card from the side to tell which".into()
        }
        Some(axes) if axes == DMat3::IDENTITY => "in world space, on glTF's axes".into(),
        Some(axes) => {
            let name = |row: DVec3| {
                format!(
                    "{}{}",
                    if row.element_sum() < 0.0 { "-" } else { "" },
                    ["x", "y", "z"][row.abs().max_position()]
                )
            };
            format!(
                "in world space, as ({}) of glTF's axes",
                [0, 1, 2].map(|it| name(axes.row(it))).join(", ")
            )
        }
        None => "in view space, unless the card itself is turned".into(),
    };
    let handedness =
        if view.rotation.determinant() < 0.0 { " That space is left-handed." } else { "" };
    let bits = match view.bits {
        7.5.. => "They have 8 bits a channel or more, which is all that a screenshot shows.".into(),
        bits => format!(
            "They are as coarse as about {bits:.0} bits a channel, unless the picture itself is lossy."
        ),
    };
    format!("The normals are {space}.{handedness} {bits}")
}

fn advice(doubt: &Doubt) -> &'static str {
    match doubt {
        Doubt::Card(CardDoubt::Partial) => {
            "Only a part of the test card was found. Show all four of its square markers, with nothing in front, and the card at least 600 pixels wide."
        }
        Doubt::Card(CardDoubt::TooSmall) => {
            "The test card is too small, or seen too far from the side. Move closer, until it is at least 600 pixels wide."
        }
        Doubt::Card(CardDoubt::BurntOut) => {
            "The test card is burnt out. Lower the exposure, or dim the light."
        }
        Doubt::Card(CardDoubt::TooDark) => {
            "The test card is too dark. Raise the exposure, or light it from the front and one corner."
        }
        _ => {
            "Under this light, wrong normals on the test card could look right, or like other wrong ones. Use one distant light from a corner of the card, about 45 degrees off its axis, or a normal view."
        }
    }
}

fn straightened(reading: &CardEvidence) -> RgbaImage {
    let size = (SIZE * PIXELS_PER_CELL).as_uvec2();
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let at = dvec2(f64::from(x) + 0.5, f64::from(size.y - y) - 0.5) / PIXELS_PER_CELL;
        Rgba(reading.view.color(at).extend(255.0).to_array().map(|it| it as u8))
    })
}
