//! FBX, and the texture formats of engines. Each file is put together here, from its specification.

use glam::{DVec3, dvec3};

use super::images;
use crate::{fixtures::load, scene::bounds};

/// x and y of one tilted normal, whose z is 230.
const SLOPE: [u8; 2] = [204, 128];

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|it| it.to_le_bytes()).collect()
}

/// 4 x 4 texels.
fn dds(code: &[u8; 4], dxgi_format: Option<u32>, data: &[u8]) -> Vec<u8> {
    let newer = dxgi_format.map(|format| words(&[format, 3, 0, 1, 0])).unwrap_or_default();
    [
        b"DDS ",
        &words(&[124, 0x1007, 4, 4])[..],
        &[0; 56],
        &words(&[32, 4]),
        code,
        &[0; 20],
        &words(&[0x1000, 0, 0, 0, 0]),
        &newer,
        data,
    ]
    .concat()
}

/// With the header that has a bit mask for each channel, and 4 bytes of padding after each row.
fn masked_dds(flags: u32, masks: [u32; 4], texel: &[u8]) -> Vec<u8> {
    let mut file = dds(&[0; 4], None, &[texel.repeat(4), vec![0xEE; 4]].concat().repeat(4));
    file[8..24].copy_from_slice(&words(&[0x100F, 4, 4, 4 * texel.len() as u32 + 4]));
    file[80..108]
        .copy_from_slice(&[words(&[flags, 0, 8 * texel.len() as u32]), words(&masks)].concat());
    file
}

fn ktx2(vulkan_format: u32, data: &[u8]) -> Vec<u8> {
    labelled_ktx2(vulkan_format, 0, "", data)
}

/// `label` is a key and its value, each ended by a zero.
fn labelled_ktx2(vulkan_format: u32, layers: u32, label: &str, data: &[u8]) -> Vec<u8> {
    let mut pairs = if label.is_empty() {
        Vec::new()
    } else {
        [&words(&[label.len() as u32]), label.as_bytes()].concat()
    };
    pairs.resize(pairs.len().next_multiple_of(4), 0);
    let [length, pairs_length] = [data.len(), pairs.len()].map(|it| it as u32);
    let header = words(&[vulkan_format, 1, 4, 4, 0, layers, 1, 1, 0]);
    let index = words(&[104, 28, 132, pairs_length, 0, 0, 0, 0]);
    let level = words(&[132 + pairs_length, 0, length, 0, length, 0]);
    let descriptor = words(&[28, 0, 24 << 16 | 2, 0, 0, 0, 0]);
    [b"\xABKTX 20\xBB\r\n\x1A\n", &header[..], &index, &level, &descriptor, &pairs, data].concat()
}

#[test]
fn block_compressed_and_plain_maps_give_their_normal_with_z_rebuilt() {
    let channel = |code: u8| [code, code, 0, 0, 0, 0, 0, 0];
    let bc5 = SLOPE.map(channel).concat();
    let color = (25_u16 << 11 | 32 << 5 | 28).to_le_bytes();
    let bc1 = [color, color, [0; 2], [0; 2]].concat();
    // Mode 6: seven bits for each end of each channel.
    let ends = [SLOPE[0], SLOPE[1], 230, 254].iter().flat_map(|it| [u128::from(it / 2); 2]);
    let bc7 =
        (1..).zip(ends).fold(1_u128 << 6, |bits, (at, end)| bits | end << (7 * at)).to_le_bytes();
    let files = [
        dds(b"DXT1", None, &bc1),
        dds(b"DXT5", None, &[&channel(255), &bc1[..]].concat()),
        dds(b"ATI2", None, &bc5),
        dds(b"DX10", Some(83), &bc5),
        dds(b"DX10", Some(84), &[channel(76), channel(0)].concat()),
        dds(b"DX10", Some(98), &bc7),
        dds(b"DX10", Some(37), &[0xCC, 0x4C, 0, 0].repeat(16)),
        ktx2(16, &SLOPE.repeat(16)),
        ktx2(23, &[SLOPE[0], SLOPE[1], 230].repeat(16)),
        ktx2(141, &bc5),
        ktx2(145, &bc7),
    ];
    for (index, file) in files.iter().enumerate() {
        let texel = 255.0 * images::texel(&images::decode("a", file).unwrap().pixels, 3, 3);
        assert!(
            texel.abs_diff_eq(glam::dvec4(204.0, 128.0, 230.0, 255.0), 2.5),
            "{index}: {texel}"
        );
        assert!(images::decode("a", &file[..file.len() - 1]).is_err(), "{index}");
    }
}

#[test]
fn what_a_container_declares_is_applied() {
    let [x, y, z] = [SLOPE[0], SLOPE[1], 230];
    let flat_then_sloped = [[128, 128, 255].repeat(12), [x, y, z].repeat(4)].concat();
    let mut tiff = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut tiff).unwrap();
    let mut page = encoder.new_image::<tiff::encoder::colortype::RGB8>(4, 4).unwrap();
    page.encoder().write_tag(tiff::tags::Tag::Orientation, 4_u16).unwrap();
    page.write_data(&flat_then_sloped).unwrap();
    let files = [
        tiff.into_inner(),
        labelled_ktx2(23, 0, "KTXorientation\0ru\0", &flat_then_sloped),
        labelled_ktx2(23, 0, "KTXswizzle\0bgr1\0", &[z, y, x].repeat(16)),
        labelled_ktx2(23, 3, "", &[[x, y, z].repeat(16), vec![0; 96]].concat()),
        masked_dds(0x40, [0xFFFF, 0xFFFF_0000, 0, 0], &[x, x, y, y]),
        masked_dds(0x2_0001, [0xFF, 0, 0, 0xFF00], &SLOPE),
        masked_dds(0x8_0000, [0xFF, 0xFF00, 0, 0], &[76, 0]),
        masked_dds(0x40, [0xFF_0000, 0xFF00, 0xFF, 0], &[z, y, x, 0]),
    ];
    for (index, file) in files.iter().enumerate() {
        let pixels = images::decode("a", file).unwrap().pixels;
        for (column, row) in [(0, 0), (3, if index < 2 { 0 } else { 3 })] {
            let texel = 255.0 * images::texel(&pixels, column, row);
            assert!(
                texel.abs_diff_eq(glam::dvec4(204.0, 128.0, 230.0, 255.0), 2.5),
                "{index}: {texel}"
            );
        }
    }
}

#[test]
fn an_fbx_that_is_cut_short_warns() {
    let scene = load(&[("a.fbx", &FBX[..FBX.find("C: \"OO\",1,3").unwrap()])]).unwrap();
    assert!(scene.problems[0].kind == crate::scene::ProblemKind::CutShort, "{:?}", scene.warnings);
}

/// A square of 200 cm with Z up, placed twice, with an embedded normal map.
const FBX: &str = include_str!("../../../../tests/data/square.fbx");

#[test]
fn an_fbx_has_its_units_axes_instances_frames_and_embedded_map() {
    let scene = load(&[("a.fbx", FBX)]).unwrap();
    assert_eq!((scene.meshes.len(), scene.instances.len(), &scene.warnings), (1, 2, &Vec::new()));
    let (low, high) = bounds(scene.points());
    assert!(
        low.abs_diff_eq(dvec3(0.0, 0.0, -2.0), 1e-6)
            && high.abs_diff_eq(dvec3(2.0, 3.0, 0.0), 1e-6),
        "{low} {high}"
    );
    let (mesh, material) = (&scene.meshes[0], &scene.materials[0]);
    let normal =
        scene.instances[0].model_to_world.transform_vector3(mesh.vertices[0].normal.as_dvec3());
    assert!(normal.normalize().abs_diff_eq(DVec3::Y, 1e-6) && mesh.has_given_tangents);
    assert_eq!(mesh.tangents[0].to_array(), [1.0, 0.0, 0.0, -1.0]);
    assert!(material.normal_map.is_some() && material.base_color.to_array() == [0.5, 0.25, 1.0]);

    let error = load(&[("a.fbx", &FBX[..700])]).err().unwrap();
    assert!(format!("{error:#}").contains("a.fbx: it"), "{error:#}");
}
