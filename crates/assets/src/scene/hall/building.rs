//! The floor, the walls with their windows, two arcades and the vault.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::{ARCADE, BAY, Builder, Finish, HALF_LENGTH, HALF_WIDTH, ornaments::lathe};
use crate::scene::{Mesh, shapes};

/// Where the arches start, and where the vault does.
const COLUMN_TOP: f64 = 3.7;
const WALL_TOP: f64 = 6.0;
/// The width of one repeat of a texture.
pub const REPEAT: f64 = 2.0;

pub fn build(hall: &mut Builder) {
    floor(hall);
    let bays = (2.0 * HALF_LENGTH / BAY) as u32;
    for side in [-1.0, 1.0] {
        let inwards = -side * DVec3::Z;
        for bay in 0..bays {
            let x = (f64::from(bay) + 0.5) * BAY - HALF_LENGTH;
            let arcade = Wall { foot: dvec3(x, 0.0, side * (ARCADE - 0.3)), normal: inwards };
            let arch =
                Arch { sill: COLUMN_TOP, spring: COLUMN_TOP, radius: BAY / 2.0 - 0.3, depth: 0.6 };
            arcade.pierced(hall, [BAY / 2.0, COLUMN_TOP, WALL_TOP], &arch);
            let behind = Wall { foot: dvec3(x, 0.0, side * (ARCADE + 0.3)), normal: -inwards };
            behind.around(hall, [BAY / 2.0, COLUMN_TOP, WALL_TOP], &arch);
            let outer = Wall { foot: dvec3(x, 0.0, side * HALF_WIDTH), normal: inwards };
            let window = Arch { sill: 2.2, spring: 4.4, radius: 0.85, depth: 0.3 };
            outer.pierced(hall, [BAY / 2.0, 0.0, WALL_TOP], &window);
            outer.glaze(hall, &window);
        }
        for x in (0..=bays).map(|it| f64::from(it) * BAY - HALF_LENGTH) {
            column(hall, dvec3(x, 0.0, side * ARCADE));
        }
        let end = Wall { foot: dvec3(side * HALF_LENGTH, 0.0, 0.0), normal: -side * DVec3::X };
        let window = Arch { sill: 1.6, spring: 5.8, radius: 1.9, depth: 0.4 };
        end.pierced(hall, [HALF_WIDTH, 0.0, WALL_TOP + ARCADE], &window);
        end.glaze(hall, &window);
        let middle = side * (ARCADE + HALF_WIDTH) / 2.0;
        let ceiling = dvec3(HALF_LENGTH, 0.1, (HALF_WIDTH - ARCADE) / 2.0 + 0.45);
        block(hall, Finish::Stone, dvec3(0.0, WALL_TOP + 0.1, middle), ceiling);
    }
    vault(hall, bays);
}

/// Square tiles on the diagonal. Each shows another part of the marble.
fn floor(hall: &mut Builder) {
    const HALF_DIAGONAL: f64 = 0.825;
    let [columns, rows] = [HALF_LENGTH, HALF_WIDTH].map(|it| (it / HALF_DIAGONAL).ceil() as i32);
    let mut random = fastrand::Rng::with_seed(1);
    for (column, row) in
        (-columns..=columns).flat_map(|it| (-rows..=rows).map(move |row| (it, row)))
    {
        if (column + row) % 2 == 0 {
            let centre = HALF_DIAGONAL * dvec3(column.into(), 0.0, row.into());
            let at =
                |uv: DVec2| centre + HALF_DIAGONAL * dvec3(uv.x - uv.y, 0.0, 1.0 - uv.x - uv.y);
            let mut tile = shapes::sheet(1, 1, |uv| shapes::vertex(at(uv), DVec3::Y));
            let offset = glam::vec2(random.f32(), random.f32());
            tile.uvs.iter_mut().for_each(|uv| *uv = 0.6 * *uv + offset);
            hall.add(if row % 2 == 0 { Finish::LightMarble } else { Finish::DarkMarble }, tile);
        }
    }
}

fn vault(hall: &mut Builder, bays: u32) {
    let on_vault = |x: f64, radius: f64, turn: f64| {
        dvec3(x, WALL_TOP + radius * (PI * turn).sin(), -radius * (PI * turn).cos())
    };
    let inner = ARCADE - 0.3;
    hall.add(
        Finish::Plaster,
        shapes::surface([1, 24], &|uv| {
            on_vault((2.0 * uv.x - 1.0) * HALF_LENGTH, inner + 0.05, 1.02 * uv.y - 0.01)
        }),
    );
    for x in (0..=2 * bays).map(|it| f64::from(it) * BAY / 2.0 - HALF_LENGTH) {
        let rib = |uv: DVec2| {
            on_vault(x - 0.16 * (PI * uv.x).cos(), inner + 0.06 - 0.22 * (PI * uv.x).sin(), uv.y)
        };
        hall.add(Finish::Stone, shapes::surface([4, 24], &rib));
    }
}

fn column(hall: &mut Builder, foot: DVec3) {
    const FLUTES: u32 = 12;
    let shaft = |uv: DVec2| {
        let flute = 0.014 * (TAU * f64::from(FLUTES) * uv.x).cos();
        let (radius, (sin, cos)) = (0.29 - 0.045 * uv.y * uv.y + flute, (TAU * uv.x).sin_cos());
        foot + dvec3(radius * sin, 0.4 + (COLUMN_TOP - 0.7) * uv.y, radius * cos)
    };
    hall.add(Finish::Stone, shapes::surface([4 * FLUTES, 2], &shaft));
    let base = [[0.3, 0.24], [0.45, 0.26], [0.43, 0.38], [0.3, 0.38], [0.36, 0.47], [0.26, 0.5]];
    hall.add(Finish::Brass, lathe(foot, [20, 10], &base));
    let capital = [[0.22, -0.55], [0.32, -0.5], [0.24, -0.44], [0.29, -0.28], [0.42, -0.14]];
    hall.add(Finish::Brass, lathe(foot + COLUMN_TOP * DVec3::Y, [20, 8], &capital));
    block(hall, Finish::Stone, foot + 0.125 * DVec3::Y, dvec3(0.45, 0.125, 0.45));
    block(hall, Finish::Stone, foot + (COLUMN_TOP - 0.07) * DVec3::Y, dvec3(0.43, 0.08, 0.43));
}

/// `half` is half of its size along each axis.
fn block(hall: &mut Builder, finish: Finish, centre: DVec3, half: DVec3) {
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let [normal, right, up] = [
            sign * DVec3::AXES[axis],
            sign * DVec3::AXES[(axis + 1) % 3],
            DVec3::AXES[(axis + 2) % 3],
        ];
        let at = |uv: DVec2| {
            centre + half * (normal + (2.0 * uv.x - 1.0) * right + (2.0 * uv.y - 1.0) * up)
        };
        hall.add(
            finish,
            textured(shapes::sheet(1, 1, |uv| shapes::vertex(at(uv), normal)), right, up),
        );
    }
}

/// Projects the textures onto a flat shape, so that they run on from one shape to the next.
fn textured(mut shape: Mesh, right: DVec3, up: DVec3) -> Mesh {
    let project = |at: DVec3| (dvec2(at.dot(right), at.dot(up)) / REPEAT).as_vec2();
    shape.uvs = shape.vertices.iter().map(|it| project(it.position.as_dvec3())).collect();
    shape
}

/// An opening with upright sides and a round top.
struct Arch {
    sill: f64,
    /// The height at which the round top starts.
    spring: f64,
    radius: f64,
    depth: f64,
}

impl Arch {
    const SEGMENTS: u32 = 16;

    /// The round top, from left to right, `beyond` its edge.
    fn outline(&self, turn: f64, beyond: f64) -> DVec2 {
        dvec2(0.0, self.spring)
            + (self.radius + beyond) * dvec2(-(PI * turn).cos(), (PI * turn).sin())
    }
}

/// An upright plane. Its own x runs to the right from `foot`, y up, and z along the normal.
struct Wall {
    foot: DVec3,
    normal: DVec3,
}

impl Wall {
    fn right(&self) -> DVec3 {
        DVec3::Y.cross(self.normal)
    }

    fn at(&self, place: DVec2, out: f64) -> DVec3 {
        self.foot + place.x * self.right() + place.y * DVec3::Y + out * self.normal
    }

    fn sheet(&self, columns: u32, out: f64, place: impl Fn(DVec2) -> DVec2) -> Mesh {
        let shape =
            shapes::sheet(columns, 1, |uv| shapes::vertex(self.at(place(uv), out), self.normal));
        textured(shape, self.right(), DVec3::Y)
    }

    fn bar(&self, hall: &mut Builder, finish: Finish, centre: DVec3, half: DVec3) {
        let half = (half.x * self.right() + half.y * DVec3::Y + half.z * self.normal).abs();
        block(hall, finish, self.at(centre.truncate(), centre.z), half);
    }

    /// The bricks round an opening.
    fn around(&self, hall: &mut Builder, [half_width, bottom, top]: [f64; 3], arch: &Arch) {
        let radius = arch.radius;
        for [left, right, high] in
            [[-half_width, -radius, top], [radius, half_width, top], [-radius, radius, arch.sill]]
        {
            let (corner, size) = (dvec2(left, bottom), dvec2(right - left, high - bottom));
            if size.y > 0.0 {
                hall.add(Finish::Brick, self.sheet(1, 0.0, |uv| corner + uv * size));
            }
        }
        let above =
            |uv: DVec2| arch.outline(uv.x, 0.0).lerp(arch.outline(uv.x, 0.0).with_y(top), uv.y);
        hall.add(Finish::Brick, self.sheet(Arch::SEGMENTS, 0.0, above));
    }

    /// The same, and the opening's stone frame.
    fn pierced(&self, hall: &mut Builder, extent: [f64; 3], arch: &Arch) {
        const FRAME: f64 = 0.22;
        const PROUD: f64 = 0.05;
        self.around(hall, extent, arch);
        hall.add(
            Finish::Stone,
            self.sheet(Arch::SEGMENTS, PROUD, |uv| arch.outline(uv.x, FRAME * uv.y)),
        );
        for (beyond, from, to) in [(0.0, -arch.depth, PROUD), (FRAME, PROUD, 0.0)] {
            let band = |uv: DVec2| self.at(arch.outline(uv.x, beyond), from + (to - from) * uv.y);
            hall.add(Finish::Stone, shapes::surface([Arch::SEGMENTS, 1], &band));
        }
        if arch.sill < arch.spring {
            let (out, thick) = ((PROUD - arch.depth) / 2.0, (PROUD + arch.depth) / 2.0);
            for x in [-1.0, 1.0].map(|side| side * (arch.radius + FRAME / 2.0)) {
                let half = dvec3(FRAME / 2.0, (arch.spring - arch.sill) / 2.0, thick);
                self.bar(hall, Finish::Stone, dvec3(x, arch.sill + half.y, out), half);
            }
            self.bar(
                hall,
                Finish::Stone,
                dvec3(0.0, arch.sill - 0.06, out),
                dvec3(arch.radius + 0.3, 0.08, thick + 0.08),
            );
        }
    }

    /// A bright pane, and the bars whose shadows the sun draws.
    fn glaze(&self, hall: &mut Builder, arch: &Arch) {
        let (corner, size) = (
            dvec2(-arch.radius, arch.sill),
            dvec2(2.0 * arch.radius, arch.spring + arch.radius - arch.sill),
        );
        hall.add(Finish::Sky, self.sheet(1, -arch.depth, |uv| corner + uv * size));
        let (middle, thick) =
            ((corner + size / 2.0).extend(0.04 - arch.depth), 0.02 + 0.02 * arch.radius);
        let [columns, rows] = (size / 0.65).round().to_array().map(|it| it as u32);
        for x in (1..columns).map(|it| corner.x + size.x * f64::from(it) / f64::from(columns)) {
            self.bar(hall, Finish::DarkMarble, middle.with_x(x), dvec3(thick, size.y / 2.0, 0.03));
        }
        for y in (1..rows).map(|it| corner.y + size.y * f64::from(it) / f64::from(rows)) {
            self.bar(hall, Finish::DarkMarble, middle.with_y(y), dvec3(size.x / 2.0, thick, 0.025));
        }
    }
}
