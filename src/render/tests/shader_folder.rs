//! Shaders that are read from a user's copy of `shaders/`.

use std::{fs, path::Path};

use super::*;
use crate::gpu::tests::with_gpu;

#[test]
fn an_edit_changes_the_picture_and_a_mistake_names_its_file_and_line() {
    let (copy, original) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders"));
    for folder in ["", "codecs", "vertex"] {
        fs::create_dir_all(copy.path().join(folder)).unwrap();
        for file in
            fs::read_dir(original.join(folder)).unwrap().flatten().filter(|it| it.path().is_file())
        {
            fs::copy(file.path(), copy.path().join(folder).join(file.file_name())).unwrap();
        }
    }
    let lighting = fs::read_to_string(original.join("lighting.frag")).unwrap();
    let line = lighting.lines().position(|line| line.contains("wrapped * wrapped")).unwrap() + 1;
    with_gpu(|gpu| {
        let (mut renderer, settings) = built_in(gpu, "sphere");
        let built_in = picture(&mut renderer, &settings, SMALL);
        let mut edited = |from: &str, to: &str| {
            fs::write(copy.path().join("lighting.frag"), lighting.replace(from, to)).unwrap();
            let shaders = ShaderSources::read(copy.path()).unwrap();
            renderer
                .still(&Settings { shaders, ..settings.clone() }, SMALL, |_| {})
                .map_err(|error| format!("{error:#}"))
        };
        assert!(edited("\n", "\r\n").unwrap() == built_in);
        assert_eq!(edited("wrapped * wrapped", "1.0").unwrap()[(160, 90)].0, [255; 4]);
        let mistake = edited("wrapped * wrapped", "wrapped * warped").unwrap_err();
        assert!(mistake.contains(&format!("lighting.frag:{line}: error")), "{mistake}");
        let unbound =
            edited("void main", "layout(binding = 12) uniform sampler2D noise;\nvoid main")
                .unwrap_err();
        assert!(unbound.contains("binds nothing") && unbound.contains("noise"), "{unbound}");
    });
}
