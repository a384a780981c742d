//! Links one half of a codec into one of our shaders, in place of a stub of `shaders/user_codec.glsl`.
//! On the way its loops get a bound, and its floats may be cut to 16 bits.

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use rspirv::{
    binary::Assemble,
    dr::{Block, Function, Instruction, Module, Operand},
    spirv::{Decoration, Op, SelectionControl, StorageClass, Word},
};

use super::program::{Program, code, load, name_of, used_globals};

/// `programs` are the encoder and the decoder. A shader that lacks a stub does not need that half.
pub fn link(ours: &[u32], programs: [Option<&Program>; 2], in_half: bool) -> Result<Vec<u32>> {
    let module = load(ours)?;
    let mut host = Host { bound: module.header.as_ref().map_or(0, |header| header.bound), module };
    for (stub, program) in ["run_their_encoder(", "run_their_decoder("].into_iter().zip(programs) {
        if let (Ok(stub), Some(program)) = (host.named(stub), program) {
            host.import(stub, &load(&program.words)?, in_half)?;
        }
    }
    host.module.header.iter_mut().for_each(|header| header.bound = host.bound);
    Ok(host.module.assemble())
}

struct Host {
    module: Module,
    bound: Word,
}

impl Host {
    fn new_id(&mut self) -> Word {
        self.bound += 1;
        self.bound - 1
    }

    fn all_named(&self, start: &str) -> impl Iterator<Item = Word> {
        let names = self.module.debug_names.iter().filter(|it| it.class.opcode == Op::Name);
        names
            .filter(move |it| it.operands[1].unwrap_literal_string().starts_with(start))
            .map(|it| it.operands[0].unwrap_id_ref())
    }

    fn named(&self, start: &str) -> Result<Word> {
        self.all_named(start).next().with_context(|| format!("our shader has no {start}"))
    }

    fn returned_by(&self, function: Word) -> Option<Word> {
        self.module
            .functions
            .iter()
            .find(|it| it.def_id() == Some(function))?
            .def
            .as_ref()?
            .result_type
    }

    fn import(&mut self, stub: Word, theirs: &Module, in_half: bool) -> Result<()> {
        let offset = self.bound;
        self.bound += theirs.header.as_ref().map_or(0, |header| header.bound);
        // Their ids move past ours, but for what we have already: SPIR-V allows each plain type only once.
        let standard = self.module.ext_inst_imports.first().and_then(|it| it.result_id);
        let mut merged: HashMap<_, _> =
            theirs.ext_inst_imports.iter().filter_map(|it| it.result_id.zip(standard)).collect();
        let moved = |instruction: &Instruction, merged: &HashMap<Word, Word>| {
            let mut it = instruction.clone();
            let ids = it
                .operands
                .iter_mut()
                .filter_map(Operand::id_ref_any_mut)
                .chain(&mut it.result_type)
                .chain(&mut it.result_id);
            ids.for_each(|id| *id = merged.get(id).copied().unwrap_or(*id + offset));
            it
        };
        for global in used_globals(theirs) {
            let (id, mut it) = (global.result_id.unwrap_or(0), moved(global, &merged));
            let passed = it.operands.first().cloned().and_then(|class| match class {
                Operand::StorageClass(StorageClass::Input) => Some("codec_input"),
                Operand::StorageClass(StorageClass::Output) => Some("codec_output"),
                _ => None,
            });
            if passed.is_some() {
                it.operands[0] = Operand::StorageClass(StorageClass::Private);
            }
            let globals = &self.module.types_global_values;
            let is_float = |id| {
                globals.iter().any(|it| it.class.opcode == Op::TypeFloat && it.result_id == id)
            };
            if let (true, Op::Constant, [Operand::LiteralBit32(bits)]) =
                (in_half && is_float(it.result_type), it.class.opcode, &mut it.operands[..])
            {
                *bits = half::f16::from_f32(f32::from_bits(*bits)).to_f32().to_bits();
            }
            let is_twin = |ours: &&Instruction| {
                it.result_type.is_none()
                    && !matches!(it.class.opcode, Op::TypeStruct | Op::TypeArray)
                    && (ours.class.opcode, &ours.operands) == (it.class.opcode, &it.operands)
            };
            let twin = match passed {
                Some(name)
                    if it.class.opcode == Op::Variable
                        && ["", "octalab_input", "octalab_output"]
                            .contains(&name_of(theirs, id)) =>
                {
                    Some(self.named(name)?)
                }
                _ => globals.iter().find(is_twin).and_then(|ours| ours.result_id),
            };
            match twin {
                Some(twin) => drop(merged.insert(id, twin)),
                None => self.module.types_global_values.push(it),
            }
        }
        for capability in &theirs.capabilities {
            if !self.module.capabilities.contains(capability) {
                self.module.capabilities.push(capability.clone());
            }
        }
        // Those of the interface go with it. Relaxed precision would let each device choose its own.
        let results: HashSet<_> = code(theirs).filter_map(|it| it.result_id).collect();
        let is_kept = |instruction: &&Instruction| {
            results.contains(&instruction.operands[0].unwrap_id_ref())
                && instruction.operands[1] != Operand::Decoration(Decoration::RelaxedPrecision)
        };
        self.module
            .annotations
            .extend(theirs.annotations.iter().filter(is_kept).map(|it| moved(it, &merged)));
        for function in &theirs.functions {
            let mut function = function.clone();
            function.blocks.iter_mut().for_each(|block| {
                block.instructions.retain(|it| !matches!(it.class.opcode, Op::Line | Op::NoLine))
            });
            function.all_inst_iter_mut().for_each(|it| *it = moved(it, &merged));
            self.bound_loops(&mut function)?;
            if in_half {
                self.round_to_half(&mut function);
            }
            self.module.functions.push(function);
        }
        let main = theirs.entry_points.first().context("the codec has no entry point")?.operands[1]
            .unwrap_id_ref()
            + offset;
        let call = Instruction::new(
            Op::FunctionCall,
            self.returned_by(stub),
            Some(self.new_id()),
            vec![Operand::IdRef(main)],
        );
        let stub = self
            .module
            .functions
            .iter_mut()
            .find(|it| it.def_id() == Some(stub))
            .context("the stub is no function")?;
        stub.blocks.truncate(1);
        stub.blocks[0].instructions = vec![call, plain(Op::Return, &[])];
        Ok(())
    }

    /// Each round of a loop first asks `may_go_on`, and the function returns if it may not.
    fn bound_loops(&mut self, function: &mut Function) -> Result<()> {
        let (may_go_on, returned) =
            (self.named("may_go_on(")?, function.def.as_ref().and_then(|it| it.result_type));
        let is_void = self
            .module
            .types_global_values
            .iter()
            .any(|it| it.class.opcode == Op::TypeVoid && it.result_id == returned);
        let (mut blocks, mut renamed) = (Vec::new(), HashMap::default());
        for mut header in std::mem::take(&mut function.blocks) {
            let Some(at) =
                header.instructions.iter().position(|it| it.class.opcode == Op::LoopMerge)
            else {
                blocks.push(header);
                continue;
            };
            let ([check, leave, body, answer, nothing], id) =
                ([(); 5].map(|()| self.new_id()), header.label_id().unwrap_or(0));
            let branch = header.instructions.split_off(at + 1);
            // A loop of one block continues in itself, and its last part is now `body`.
            if header.instructions[at].operands[1] == Operand::IdRef(id) {
                header.instructions[at].operands[1] = Operand::IdRef(body);
            }
            header.instructions.push(plain(Op::Branch, &[check]));
            renamed.insert(id, body);
            let asking = vec![
                Instruction::new(
                    Op::FunctionCall,
                    self.returned_by(may_go_on),
                    Some(answer),
                    vec![Operand::IdRef(may_go_on)],
                ),
                Instruction::new(
                    Op::SelectionMerge,
                    None,
                    None,
                    vec![Operand::IdRef(body), Operand::SelectionControl(SelectionControl::NONE)],
                ),
                plain(Op::BranchConditional, &[answer, body, leave]),
            ];
            let leaving = if is_void {
                vec![plain(Op::Return, &[])]
            } else {
                vec![
                    Instruction::new(Op::Undef, returned, Some(nothing), Vec::new()),
                    plain(Op::ReturnValue, &[nothing]),
                ]
            };
            let block = |(label, instructions)| Block {
                label: Some(Instruction::new(Op::Label, None, Some(label), Vec::new())),
                instructions,
            };
            blocks.push(header);
            blocks.extend([(check, asking), (leave, leaving), (body, branch)].map(block));
        }
        for phi in blocks
            .iter_mut()
            .flat_map(|block| &mut block.instructions)
            .filter(|it| it.class.opcode == Op::Phi)
        {
            phi.operands
                .iter_mut()
                .filter_map(Operand::id_ref_any_mut)
                .for_each(|id| *id = renamed.get(id).copied().unwrap_or(*id));
        }
        function.blocks = blocks;
        Ok(())
    }

    /// Every float that an operation makes goes through `to_half`. The argument arrives by a bit cast, and so does too.
    fn round_to_half(&mut self, function: &mut Function) {
        use Op::*;
        const ARITHMETIC: [Op; 14] = [
            FAdd,
            FSub,
            FMul,
            FDiv,
            FMod,
            FRem,
            Dot,
            VectorTimesScalar,
            MatrixTimesVector,
            VectorTimesMatrix,
            ExtInst,
            ConvertSToF,
            ConvertUToF,
            Bitcast,
        ];
        let by_type: HashMap<_, _> =
            self.all_named("to_half(").map(|id| (self.returned_by(id), id)).collect();
        for block in &mut function.blocks {
            for mut it in std::mem::take(&mut block.instructions) {
                let rounding = by_type
                    .get(&it.result_type)
                    .filter(|_| ARITHMETIC.contains(&it.class.opcode))
                    .map(|&to_half| {
                        let exact = self.new_id();
                        let targets = self
                            .module
                            .annotations
                            .iter_mut()
                            .filter_map(|it| it.operands[0].id_ref_any_mut());
                        targets.filter(|id| Some(**id) == it.result_id).for_each(|id| *id = exact);
                        Instruction::new(
                            FunctionCall,
                            it.result_type,
                            it.result_id.replace(exact),
                            vec![Operand::IdRef(to_half), Operand::IdRef(exact)],
                        )
                    });
                block.instructions.extend([it].into_iter().chain(rounding));
            }
        }
    }
}

fn plain(operation: Op, ids: &[Word]) -> Instruction {
    Instruction::new(operation, None, None, ids.iter().copied().map(Operand::IdRef).collect())
}
