//! One half of a codec as SPIR-V, checked to depend on nothing but its argument.

use anyhow::{Result, anyhow, ensure};
use foldhash::HashSet;
use rspirv::{
    dr::{self, Function, Instruction, Module, Operand},
    spirv::{Capability, Op, StorageClass, Word},
};

/// Any other capability needs a feature of the device.
const EVERY_DEVICE_HAS: [Capability; 3] =
    [Capability::Shader, Capability::Matrix, Capability::DerivativeControl];

/// A shader that reads nothing but its argument.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Program {
    pub(super) words: Vec<u32>,
    returns_uint: bool,
}

impl Program {
    pub fn new(words: Vec<u32>) -> Result<Self> {
        let module = load(&words)?;
        let (globals, mut resources) = (used_globals(&module), Vec::new());
        for variable in globals.iter().filter(|global| {
            global.class.opcode == Op::Variable
                && global.operands[0] != Operand::StorageClass(StorageClass::Private)
        }) {
            let id = variable.result_id.unwrap_or(0);
            let is_result = variable.operands[0] == Operand::StorageClass(StorageClass::Output)
                && name_of(&module, id).is_empty();
            if !is_result && !name_of(&module, id).starts_with("octalab_") {
                resources.extend(names_in_use(&module, variable));
            }
        }
        ensure!(
            resources.is_empty(),
            "it reads {}, which nothing here supplies. A codec may depend only on its argument",
            resources.join(", ")
        );
        let is_odd = |instruction: &&Instruction| {
            matches!(instruction.class.opcode, Op::TypeFloat | Op::TypeInt)
                && instruction.operands[0] != Operand::LiteralBit32(32)
        };
        ensure!(
            !globals.iter().any(is_odd),
            "it uses numbers that are not 32 bits wide. Define them as floats, and see --precision half"
        );
        for capability in module.capabilities.iter().map(|it| it.operands[0].unwrap_capability()) {
            ensure!(
                EVERY_DEVICE_HAS.contains(&capability),
                "it needs {capability:?}, which not every Vulkan device has"
            );
        }
        let returns_uint = globals
            .iter()
            .filter_map(|it| it.result_id)
            .any(|id| name_of(&module, id) == "octalab_is_uint");
        Ok(Self { words, returns_uint })
    }

    pub fn returns_uint(&self) -> bool {
        self.returns_uint
    }
}

pub(super) fn load(words: &[u32]) -> Result<Module> {
    dr::load_words(words).map_err(|error| anyhow!("cannot read the compiled shader: {error}"))
}

pub(super) fn name_of(module: &Module, id: Word) -> &str {
    let name = module
        .debug_names
        .iter()
        .find(|it| it.class.opcode == Op::Name && it.operands[0] == Operand::IdRef(id));
    name.map_or("", |it| it.operands[1].unwrap_literal_string())
}

pub(super) fn code(module: &Module) -> impl Iterator<Item = &Instruction> {
    module.functions.iter().flat_map(Function::all_inst_iter)
}

fn ids_in(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any).chain(instruction.result_type)
}

/// The types, constants and variables that the functions need, in their order.
pub(super) fn used_globals(module: &Module) -> Vec<&Instruction> {
    let mut used: HashSet<_> = code(module).flat_map(ids_in).collect();
    let mut globals = Vec::new();
    for global in module.types_global_values.iter().rev() {
        if global.result_id.is_some_and(|id| used.contains(&id)) {
            used.extend(ids_in(global));
            globals.push(global);
        }
    }
    globals.reverse();
    globals
}

/// A resource's name or, for a block, those of the members that are read.
fn names_in_use(module: &Module, variable: &Instruction) -> Vec<String> {
    let global = |id| module.types_global_values.iter().find(|it| it.result_id == Some(id));
    let (id, block) = (
        variable.result_id.unwrap_or(0),
        variable.result_type.and_then(global).map(|pointer| &pointer.operands[1]),
    );
    let member = |access: &Instruction| {
        let index = global(access.operands.get(1)?.id_ref_any()?)?.operands.first()?;
        let name = module.debug_names.iter().find(|name| {
            name.class.opcode == Op::MemberName
                && Some(&name.operands[0]) == block
                && name.operands[1] == *index
        })?;
        Some(name.operands[2].unwrap_literal_string())
    };
    let members = code(module)
        .filter(|it| it.class.opcode == Op::AccessChain && it.operands[0] == Operand::IdRef(id))
        .filter_map(member);
    let mut names: Vec<_> = [name_of(module, id)]
        .into_iter()
        .chain(members)
        .filter(|name| !name.is_empty())
        .map(|name| format!("'{name}'"))
        .collect();
    names.dedup();
    if names.is_empty() { vec!["a uniform".into()] } else { names }
}
