//! MTL material libraries, through tobj, after a pass that keeps only what it reads right.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use foldhash::HashSet;
use glam::{Affine2, DVec3, Vec2, Vec3};

use super::{
    Import,
    statements::{self, first_word, number, statements, values},
    textures::{Slot, Source},
};
use crate::{
    io::files,
    scene::{Map, Material, Texture, Wrap},
};

/// The keys that may hold a normal map, as [`tidy`] writes them.
const NORMAL_KEYS: [(&str, Slot); 3] =
    [("norm", Slot::Normal), ("bump1", Slot::Bump), ("bump2", Slot::Bump)];

pub struct Definition {
    pub name: String,
    library: PathBuf,
    line: u32,
    parsed: tobj::Material,
}

pub fn read(import: &mut Import, path: &Path) -> Result<Vec<Definition>> {
    let file = path.display();
    let bytes = import.store.read(path)?;
    let mut names: Vec<(String, u32)> = Vec::new();
    let (mut plain, mut seen) = (String::new(), HashSet::default());
    for statement in statements(&files::text(&bytes)) {
        let ((keyword, arguments), line) = (statement.split(), statement.line);
        if keyword == "newmtl" {
            let name = statements::name(arguments);
            if !seen.insert(name.to_owned()) {
                import.warnings.push(format!(
                    "{file}:{line}: '{name}' is defined again, and the first is used. \
                         If the names differ only in accents, save the files as UTF-8"
                ));
            }
            // Numbered, because tobj refuses an empty name.
            plain += &format!("newmtl {}\n", names.len());
            names.push((name.into(), line));
            continue;
        }
        if values(arguments).any(|word| number(word).is_none()) {
            import.store.protect(path, split_map(&keyword, arguments).0);
        }
        if !names.is_empty() {
            match tidy(&keyword, arguments) {
                Ok(text) => plain += &text,
                Err(why) => {
                    import.warnings.push(format!("{file}:{line}: {why}, so the line was left out"))
                }
            }
        }
    }
    let (parsed, _) =
        tobj::load_mtl_buf(&mut plain.as_bytes()).with_context(|| file.to_string())?;
    let define = |((name, line), parsed)| Definition { name, library: path.into(), line, parsed };
    Ok(names.into_iter().zip(parsed).map(define).collect())
}

fn tidy(keyword: &str, arguments: &str) -> Result<String> {
    let numbers = || -> Result<Vec<f64>> {
        values(arguments)
            .map(|word| number(word).with_context(|| format!("'{word}' is not a number")))
            .collect()
    };
    let scalar = |key| Ok(format!("{key} {}\n", numbers()?.first().context("it has no value")?));
    match keyword {
        "kd" => match numbers()?[..] {
            [grey] => Ok(format!("Kd {grey} {grey} {grey}\n")),
            [r, g, b, ..] => Ok(format!("Kd {r} {g} {b}\n")),
            _ => bail!("a colour needs one number or three"),
        },
        "ns" => scalar("Ns"),
        "pr" => scalar("Pr"),
        "pm" => scalar("Pm"),
        "map_kd" => Ok(tidy_map("map_Kd", arguments)),
        // Each has a key of its own, since one may hold a height map and the other a normal map.
        "map_bump" => Ok(tidy_map("bump1", arguments)),
        "bump" => Ok(tidy_map("bump2", arguments)),
        "norm" | "map_norm" | "map_kn" | "map_normal" => Ok(tidy_map("norm", arguments)),
        _ => Ok(String::new()),
    }
}

/// tobj would keep options in the file's name, so each becomes a key of its own, such as `bump-bm`.
fn tidy_map(key: &str, arguments: &str) -> String {
    match split_map(key, arguments) {
        ("", _) => String::new(),
        (name, options) => format!("{key} {name}\n{options}"),
    }
}

/// The file's name, and a line for each option.
fn split_map<'a>(key: &str, arguments: &'a str) -> (&'a str, String) {
    let mut words: Vec<&str> = Vec::new();
    let mut options = String::new();
    let mut rest = statements::name(arguments);
    let whole = rest;
    let (mut start, mut end) = (whole.len(), 0);
    while !rest.is_empty() {
        let at = whole.len() - rest.len();
        let word;
        (word, rest) = first_word(rest);
        let option = word.to_ascii_lowercase();
        let most = match option.as_str() {
            "-o" | "-s" | "-t" => 3,
            "-mm" => 2,
            "-bm" | "-blendu" | "-blendv" | "-boost" | "-cc" | "-clamp" | "-colorspace"
            | "-imfchan" | "-texres" | "-type" => 1,
            // The name, which may hold spaces, and may stand before or after the options.
            _ => {
                (start, end) = (start.min(at), at + word.len());
                continue;
            }
        };
        words.clear();
        // An option may have lost its value, and the last word is then the name.
        let takes_a_word =
            !["-o", "-s", "-t", "-mm", "-bm", "-boost", "-texres"].contains(&option.as_str());
        let is_value = |(word, after): (&str, &str)| {
            number(word).is_some() || takes_a_word && (start < end || !after.is_empty())
        };
        while words.len() < most && is_value(first_word(rest)) {
            words.push(first_word(rest).0);
            rest = first_word(rest).1;
        }
        options += &format!("{key}{option} {}\n", words.join(" "));
    }
    (whole.get(start..end).unwrap_or_default().trim_matches(['"', '\'']).trim(), options)
}

impl Definition {
    /// Reads its textures too, so this is only done for materials that faces use.
    pub fn material(&self, import: &mut Import) -> Result<Material> {
        let place = format!("{}:{}", self.library.display(), self.line);
        let source = |written: &String| Source::file(&self.library, written);
        let color = self.parsed.diffuse_texture.as_ref().map(source);
        let color = color.map(|it| import.texture(Slot::Other, it, &place)).transpose()?.flatten();
        let candidates: Vec<_> = self.normal_maps().collect();
        let sources = candidates.iter().map(|&(_, slot, written)| (slot, source(written)));
        let normal = import.normal_map(sources.collect(), &place)?;
        let normal = normal.map(|(index, texture)| (candidates[index], texture));

        let plain = Material::grey(&self.name);
        let base_color = match self.parsed.diffuse.map(|color| DVec3::from(color).as_vec3()) {
            // Maya writes black where a texture gives the colour.
            None | Some(Vec3::ZERO) if color.is_some() => Vec3::ONE,
            given => given.unwrap_or(plain.base_color),
        };
        // A Phong exponent n matches a microfacet alpha of sqrt(2 / (n + 2)) (Walter et al. 2007).
        let from_phong =
            self.parsed.shininess.map(|n| (2.0 / (n.max(0.0) + 2.0)).powf(0.25) as f32);
        Ok(Material {
            base_color,
            roughness: self
                .value("Pr", 0)
                .or(from_phong)
                .unwrap_or(plain.roughness)
                .clamp(0.0, 1.0),
            metallic: self.value("Pm", 0).unwrap_or(plain.metallic).clamp(0.0, 1.0),
            normal_scale: normal
                .as_ref()
                .and_then(|((key, ..), _)| self.value(&format!("{key}-bm"), 0))
                .unwrap_or(plain.normal_scale),
            color_map: color.map(|texture| self.map("map_Kd", texture)),
            normal_map: normal.map(|((key, slot, _), texture)| Map {
                is_in_bump_slot: slot == Slot::Bump,
                ..self.map(key, texture)
            }),
            ..plain
        })
    }

    /// Each with its key, its slot and its file.
    fn normal_maps(&self) -> impl Iterator<Item = (&'static str, Slot, &String)> {
        let given = |(key, slot)| Some((key, slot, self.parsed.unknown_param.get(key)?));
        NORMAL_KEYS.into_iter().filter_map(given)
    }

    /// Both maps share it.
    pub fn uv_transform(&self) -> Affine2 {
        let placed_by = self.normal_maps().next().filter(|_| self.parsed.diffuse_texture.is_none());
        let placed_by = placed_by.map_or("map_Kd", |(key, ..)| key);
        let pair = |option: &str, default| {
            let key = format!("{placed_by}{option}");
            Vec2::from([0, 1].map(|axis| self.value(&key, axis).unwrap_or(default)))
        };
        Affine2::from_scale_angle_translation(pair("-s", 1.0), 0.0, pair("-o", 0.0))
    }

    fn value(&self, key: &str, index: usize) -> Option<f32> {
        Some(number(values(self.parsed.unknown_param.get(key)?).nth(index)?)? as f32)
    }

    fn map(&self, key: &str, texture: std::sync::Arc<Texture>) -> Map {
        let clamps = self
            .parsed
            .unknown_param
            .get(&format!("{key}-clamp"))
            .is_some_and(|on| on.eq_ignore_ascii_case("on"));
        Map::of(texture, if clamps { Wrap::Clamp } else { Wrap::Repeat })
    }
}
