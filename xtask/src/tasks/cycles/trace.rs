//! QEMU's log of the blocks of code that it translates and runs.

use std::collections::HashMap;
use std::io::BufRead;
use std::ops::AddAssign;

use anyhow::{Context, Result, ensure};

use super::weights;

/// What QEMU must log. Blocks that are chained would run unseen.
pub const LOG_ITEMS: &str = "in_asm,exec,nochain";
/// The instruction that starts a stretch, and ends it.
const MARK: (&str, &str) = ("movw", "ip, #0xc7c7");

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub instructions: u64,
    pub cycles: f64,
}

/// What ran between two marks.
#[derive(Default)]
pub struct Stretch {
    pub total: Cost,
    /// By the symbols that QEMU knows.
    pub functions: HashMap<String, Cost>,
}

/// The blocks that one QEMU has translated, by their address in it. It logs the code of each only
/// once, however often the log is turned off and on.
#[derive(Default)]
pub struct Blocks(HashMap<String, Block>);

#[derive(Clone, Copy, Default)]
struct Block {
    cost: Cost,
    is_marked: bool,
}

/// The stretches of a log of one thread or core. One without marks is a single stretch.
pub fn stretches(Blocks(blocks): &mut Blocks, log: impl BufRead) -> Result<Vec<Stretch>> {
    let mut translated: Option<Block> = None;
    // Every mark starts another, so the even ones lie outside.
    let mut pieces = vec![Stretch::default()];
    let mut lines = log.lines().peekable();
    while let Some(line) = lines.next().transpose()? {
        if line.starts_with("IN:") {
            translated = Some(Block::default());
        } else if let (Some(block), true) = (&mut translated, line.starts_with("0x")) {
            let (mnemonic, operands) = instruction(&line)?;
            block.is_marked |= (mnemonic, operands) == MARK;
            block.cost += Cost {
                instructions: 1,
                cycles: weights::cycles(mnemonic, operands),
            };
        } else if line.starts_with("Trace ") {
            let mut words = line.splitn(5, ' ');
            let (address, function) = (words.nth(2).unwrap_or_default(), words.nth(1));
            if let Some(block) = translated.take() {
                ensure!(block.cost.instructions > 0, "this QEMU cannot disassemble");
                blocks.insert(address.to_owned(), block);
            }
            // An interrupt came first, and the block will be entered again.
            let is_stopped = matches!(lines.peek(), Some(Ok(next)) if next.starts_with("Stopped"));
            // Only a block that was running when the log began is unknown.
            let Some(block) = blocks.get(address).filter(|_| !is_stopped) else {
                continue;
            };
            if block.is_marked {
                pieces.push(Stretch::default());
            }
            let last = pieces.len() - 1;
            pieces[last].add(function.unwrap_or_default(), block.cost);
        }
    }
    if pieces.len() == 1 {
        return Ok(pieces);
    }
    ensure!(pieces.len() % 2 == 1, "the last stretch has no end");
    Ok(pieces.into_iter().skip(1).step_by(2).collect())
}

/// The mnemonic and operands in a line such as `0x00010098:  f24c 7cc7  movw     ip, #0xc7c7`.
fn instruction(line: &str) -> Result<(&str, &str)> {
    let text = line.splitn(3, "  ").nth(2);
    let text = text.with_context(|| format!("not an instruction: {line:?}"))?;
    let (mnemonic, operands) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    Ok((mnemonic, operands.trim()))
}

impl Stretch {
    fn add(&mut self, function: &str, cost: Cost) {
        self.total += cost;
        if !function.is_empty() {
            *self.functions.entry(function.to_owned()).or_default() += cost;
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.cycles += other.cycles;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_blocks_that_ran_between_marks_are_counted() -> Result<()> {
        let log = "\
IN: now
0x00010098:  f24c 7cc7  movw     ip, #0xc7c7
Trace 0: 0xa0 [0/00010098/0/0] now
IN: work
0x000100b0:  e0410392  umaal    r0, r1, r2, r3
0x000100b4:  bf00       nop
Trace 0: 0xb0 [0/000100b0/0/0] work
Trace 0: 0xb0 [0/000100b0/0/0] work
Stopped execution of TB chain before 0xb0 [000100b0] work
Trace 0: 0xb0 [0/000100b0/0/0] work
Trace 0: 0xa0 [0/00010098/0/0] now
Trace 0: 0xb0 [0/000100b0/0/0] work
";
        let blocks = &mut Blocks::default();
        let found = stretches(blocks, log.as_bytes())?;
        let totals: Vec<_> = found.iter().map(|stretch| stretch.total).collect();
        let cost = |instructions, cycles| Cost {
            instructions,
            cycles,
        };
        assert_eq!(totals, [cost(5, 6.5)]);
        assert_eq!(found[0].functions["work"], cost(4, 6.0));
        let later = stretches(blocks, &b"Trace 0: 0xb0 [0/000100b0/0/0] work"[..])?;
        assert_eq!(later[0].total, cost(2, 3.0));
        Ok(())
    }
}
