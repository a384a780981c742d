//! A reading of the card, in words.

use glam::{DMat3, DVec3, dvec2};
use image::{Rgba, RgbaImage};

use super::{
    causes::{self, CardCause, Mistake, Scope},
    evidence::CardEvidence,
    light::POINTS,
    normal_view::NormalView,
    tile::Seen,
};
use crate::{
    card::{self, CodePath, SIZE, Version},
    catalogue::Fault,
    diagnose::{
        model::axis_changes,
        report::{CardReport, DataFinding, Diagnosis, NO_CARD, TileReport, TileVerdict},
        verdict::{CardDoubt, Doubt, Verdict},
    },
    registry::names,
};

const PIXELS_PER_CELL: f64 = 160.0;

pub fn describe(reading: Option<&CardEvidence>, verdict: &Verdict) -> Diagnosis {
    let Some(reading) = reading else { return Diagnosis::of(verdict, advice(verdict, None)) };
    let misfits = || reading.tiles.iter().zip(&reading.best().misfits);
    let tiles = Vec::from_iter(misfits().map(|(seen, misfit)| tile(seen, *misfit, verdict)));
    let named = |wanted| {
        Vec::from_iter(tiles.iter().filter(|it| it.verdict == wanted).map(|it| it.name)).join(", ")
    };
    let headline = match verdict {
        Verdict::Healthy(_) => {
            let kind = reading.normal_view.as_ref().map_or("a lit picture.".into(), |it| {
                format!("a normal view. {}", space_and_bits(it, reading.view.is_head_on()))
            });
            let tolerance =
                reading.tiles.iter().map(|it| it.degrees_at(1.0)).sum::<f64>() / tiles.len() as f64;
            format!(
                "The test card shows no fault, to within about {tolerance:.0} degrees. It was read as {kind}"
            )
        }
        Verdict::Fault(accepted) => {
            let name = |fault: &&Fault| {
                if may_be_upside_down(reading, fault) {
                    "flip-green or texture-upside-down"
                } else {
                    fault.name
                }
            };
            let rest = Some(named(TileVerdict::Unexplained)).filter(|it| !it.is_empty());
            let rest = rest
                .map(|it| format!(" No known cause explains these other tiles: {it}."))
                .unwrap_or_default();
            format!(
                "The test card shows {}.{rest}",
                Vec::from_iter(accepted.faults().iter().map(name)).join(" and ")
            )
        }
        Verdict::Unexplained(_) => format!(
            "No known cause explains these tiles of the test card: {}.",
            named(TileVerdict::Unexplained)
        ),
        Verdict::Insufficient(_) => advice(verdict, Some(reading)),
    };
    let mut diagnosis = Diagnosis::of(verdict, headline);
    if let Verdict::Insufficient(_) = verdict {
        let unlike = Vec::from_iter(
            tiles
                .iter()
                .filter(|it| it.seen != AS_PLAIN)
                .map(|it| format!("\n    {}: {}", it.name, it.seen)),
        );
        if !unlike.is_empty() {
            diagnosis.add(format!("What the tiles look like:{}", unlike.concat()));
        }
    } else {
        let faults = if let Verdict::Fault(accepted) = verdict { accepted.faults() } else { &[] };
        let notes = reading.proven().filter(|it| it.is_note()).map(|it| it.fault);
        for fault in faults.iter().copied().chain(notes) {
            let twin =
                may_be_upside_down(reading, fault).then(|| causes::named("texture-upside-down"));
            let own = finding(reading, fault);
            let message = "Version 1 of the card cannot tell this from flip-green. Version 2 can: run `octalab card` again.";
            let of_twin = twin.map(|it| {
                DataFinding::new(it.name, own.share, format!("{} {message}", it.summary))
            });
            diagnosis.findings.extend([own].into_iter().chain(of_twin));
            [fault].into_iter().chain(twin).for_each(|it| diagnosis.add(fix(it)));
        }
        let odd =
            misfits().zip(&tiles).filter(|(_, tile)| tile.verdict == TileVerdict::Unexplained);
        let share = 1.0 / tiles.len() as f64;
        diagnosis.findings.extend(odd.map(|((seen, _), tile)| {
            DataFinding::new("unexplained-tile", share, unexplained(seen, tile.seen))
        }));
        diagnosis.untested = reading.unseen();
        if !diagnosis.untested.is_empty() {
            diagnosis.add(format!(
                "This picture cannot show: {}.",
                names(diagnosis.untested.iter().copied())
            ));
        }
    }
    if !named(TileVerdict::NotSupported).is_empty() {
        diagnosis.add(format!(
            "Not supported by your engine, and so not tested: {}.",
            named(TileVerdict::NotSupported)
        ));
    }
    if let Verdict::Healthy(_) = verdict {
        let alike = if reading.normal_view.is_none() {
            "a fault that bends every tile alike, which a normal view shows; "
        } else {
            ""
        };
        diagnosis.add(format!("A card cannot test: {alike}a tangent and a normal that are in different spaces, unless it is seen from 25 degrees or more to the side; normals that face away from +Z, where most G-buffer faults lie; tangents on curved meshes; or your own models, which `octalab check` does."));
    } else if let Some(view) = &reading.normal_view {
        diagnosis.add(space_and_bits(view, reading.view.is_head_on()));
    }
    diagnosis.card = Some(CardReport {
        version: reading.version.number(),
        tiles,
        straightened: straightened(reading),
    });
    diagnosis
}

fn may_be_upside_down(reading: &CardEvidence, fault: &Fault) -> bool {
    let is_everywhere =
        |cause: &CardCause| (cause.mistake, cause.scope) == (Mistake::FlipGreen, Scope::Everywhere);
    reading.version == Version::One
        && reading.proven().any(|it| it.fault == fault && is_everywhere(it))
}

/// How a tile looks, and the causes that the picture could not prove.
fn unexplained(seen: &Seen, words: &str) -> String {
    let name = seen.tile.name;
    match seen.tile.code_path {
        _ if seen.shows_cross() => format!("{name} is not drawn."),
        CodePath::BackFace if seen.may_be_shadowed => format!(
            "{name} is darker than the plain tiles, or unlike them. It may shadow itself, so turn shadows off. If it stays dark, back faces are not flipped (no-backface-flip)."
        ),
        _ if seen.is_inverted() && seen.tile.node.determinant() < 0.0 => format!(
            "{name} faces away. Either the front face is not reversed for a mirrored node (mirrored-winding), or the normal matrix is a cofactor matrix, which has the determinant's sign."
        ),
        _ => format!(
            "{name} looks {words}. Its normals are about {:.0} degrees or more from a correct tile's.",
            seen.degrees_at(seen.misfit_if(|n| n)).min(45.0)
        ),
    }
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
        Verdict::Healthy(_) => TileVerdict::Healthy,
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
        Scope::Everywhere => match fault.name {
            "ignore-negative-scale" => {
                " This is only a note. glTF does not require the sign, and Khronos's own viewer lacks it. But without it, a mirrored instance does not look like its mirror image."
            }
            "shared-seam-vertex" => " glTF only recommends MikkTSpace, which avoids this.",
            "unmorphed-normal" => " glTF only recommends that morphed normals be supported.",
            "model-matrix-normal" => {
                " If you converted the card to another format, the converter may have made this mistake: `octalab card --out card.obj` needs no converter."
            }
            _ => "",
        },
    };
    let share = tiles.len() as f64 / reading.tiles.len() as f64;
    let message = format!("{} It shows in: {}.{note}", fault.summary, tiles.join(", "));
    DataFinding { is_note: cause.is_note(), ..DataFinding::new(fault.name, share, message) }
}

fn fix(fault: &Fault) -> String {
    let mut text = format!("To fix {fault}: {}", fault.fix);
    let [wrong, right] = causes::lines(fault);
    if !wrong.is_empty() {
        text += &format!("\n    wrong:  {wrong}\n    right:  {right}");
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
        Some(axes) if axes == DMat3::IDENTITY && is_head_on => {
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
                "({}) of glTF's axes. That is right only if your engine has such axes, or has turned the card so; otherwise axes are negated or swapped",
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

fn advice(verdict: &Verdict, reading: Option<&CardEvidence>) -> String {
    let Verdict::Insufficient(Doubt::Card(doubt)) = verdict else { return String::new() };
    let text = match doubt {
        CardDoubt::NotFound => NO_CARD,
        CardDoubt::Partial => {
            "Only a part of the test card was found. Show all four of its square markers, with nothing in front, and the card at least 600 pixels wide."
        }
        CardDoubt::Several => {
            "The picture has more than one test card. Crop it to one, and run this once for each."
        }
        CardDoubt::NoNodeTransforms => {
            "The test card's balls are not in their places, so your engine ignores the transforms of its nodes. Apply them, or use `octalab card --out card.obj`, which has none."
        }
        CardDoubt::PlainTilesMissing => {
            "The test card's plain balls are not drawn, or are as dark as the board, so there is nothing to compare the others with. Version 1 shares one mesh among them, which some engines cannot place: run `octalab card` again."
        }
        CardDoubt::FlatShading => {
            "The test card's plain balls look flat, but its normal maps show. So the vertex normals do not reach the lighting. Turn flat shading off, and transform normals with w = 0."
        }
        CardDoubt::Noise => {
            "The test card's plain balls differ too much from each other. Turn off film grain, sharpening, shadows and overlays, and save a PNG."
        }
        CardDoubt::TooSmall => {
            "The test card is too small, or seen too far from the side. Move closer, until it is at least 600 pixels wide."
        }
        CardDoubt::BurntOut => "The test card is burnt out. Lower the exposure, or dim the light.",
        CardDoubt::TooDark => {
            "The test card is too dark. Raise the exposure, or light it from the front and one corner."
        }
        CardDoubt::Light => {
            "Under this light, wrong normals on the test card could look right, or like other wrong ones. Use one distant light from a corner of the card, about 45 degrees off its axis, or a normal view."
        }
        CardDoubt::Handedness => {
            "The normals have the other handedness than was expected. That is a negated or swapped axis, unless your space is left-handed. Give --mirrored if it is, and leave that flag out if it is not."
        }
        CardDoubt::SeveralCauses => {
            let sets = reading
                .iter()
                .flat_map(|it| [it.best()].into_iter().chain(it.alternatives().take(1)));
            let sets = Vec::from_iter(sets.map(|it| {
                if it.causes.is_empty() {
                    "no fault".into()
                } else {
                    names(it.causes.iter().map(|it| it.fault))
                }
            }));
            return format!(
                "More than one cause fits the test card, such as: {}. A normal view can tell them apart.",
                sets.join("; or ")
            );
        }
        CardDoubt::AmbiguousColors => {
            let view = reading.and_then(|it| it.normal_view.as_ref());
            let faults = view.iter().flat_map(|it| {
                it.fault.map(|it| it.name).into_iter().chain(it.alternatives.iter().copied())
            });
            return format!(
                "The normals are wrong, but {} give these same colours. A capture can tell them apart.",
                Vec::from_iter(faults).join(" and ")
            );
        }
    };
    text.into()
}

fn straightened(reading: &CardEvidence) -> RgbaImage {
    let size = (SIZE * PIXELS_PER_CELL).as_uvec2();
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let at = dvec2(f64::from(x) + 0.5, f64::from(size.y - y) - 0.5) / PIXELS_PER_CELL;
        Rgba(reading.view.color(at).extend(255.0).to_array().map(|it| it as u8))
    })
}
