//! Deflate streams with unusual block headers, on which inflaters disagree. The terms are those of RFC 1951.

use super::{Built, demo};
use zlib_rs::{Inflate, InflateFlush, Status};

/// The member that holds a generated stream.
pub const MEMBER: &str = "demo/generated.bin";

const END_OF_BLOCK: usize = 256;
const CODE_LENGTH_ORDER: [usize; 19] = [
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
];

/// A stream that may or may not be valid.
pub struct Generated {
    pub stream: Vec<u8>,
    /// What a tolerant inflater makes of the stream, if it makes anything.
    pub content: Vec<u8>,
}

impl Generated {
    /// Each byte of `choices` makes one decision, so a fuzzer can steer the result.
    pub fn new(choices: &[u8]) -> Self {
        let mut writer = Writer {
            choices: Choices(choices.iter()),
            stream: Vec::new(),
            bit_count: 0,
            content: Vec::new(),
        };
        for blocks_left in (0..=writer.choices.below(3)).rev() {
            writer.block(blocks_left == 0);
        }
        writer.damage_rarely();
        Self {
            stream: writer.stream,
            content: writer.content,
        }
    }

    /// Whether zlib-rs, in one call, takes the whole stream and gives the content.
    pub fn is_accepted_by_zlib_rs(&self) -> bool {
        let mut inflater = Inflate::new(false, 15);
        let mut output = vec![0; self.content.len() + 1];
        let status = inflater.decompress(&self.stream, &mut output, InflateFlush::Finish);
        status == Ok(Status::StreamEnd)
            && inflater.total_in() == self.stream.len() as u64
            && output[..inflater.total_out() as usize] == self.content
    }

    /// A wheel in which nothing but the stream can be wrong.
    pub fn wheel(&self) -> Built {
        let built = demo().file(MEMBER, &self.content).build();
        built.edit(MEMBER, |entry| entry.stream = Some(self.stream.clone()))
    }
}

struct Choices<'a>(std::slice::Iter<'a, u8>);

impl Choices<'_> {
    /// It is 0 once the bytes are used up.
    fn below(&mut self, bound: usize) -> usize {
        usize::from(*self.0.next().unwrap_or(&0)) % bound
    }

    fn rarely(&mut self) -> bool {
        self.below(24) == 23
    }
}

/// A Huffman code, as the length of each symbol's codeword. An unused symbol has the length 0.
struct Code(Vec<usize>);

impl Code {
    /// Gives the symbols a code that is usually complete, unless there is only one of them.
    fn for_symbols(size: usize, symbols: &[usize], longest: usize, choices: &mut Choices) -> Self {
        let mut lengths = vec![1; symbols.len().min(2)];
        while lengths.len() < symbols.len() {
            // Splitting a codeword in two keeps the code complete.
            let short = Vec::from_iter((0..lengths.len()).filter(|at| lengths[*at] < longest));
            let split = short[short.len() - 1 - choices.below(short.len())];
            lengths[split] += 1;
            lengths.push(lengths[split]);
        }
        if !lengths.is_empty() && choices.rarely() {
            lengths[0] = 1 + choices.below(longest);
        }
        let mut code = vec![0; size];
        for (symbol, length) in symbols.iter().zip(lengths) {
            code[*symbol] = length;
        }
        Self(code)
    }

    fn symbols(&self) -> Vec<usize> {
        Vec::from_iter((0..self.0.len()).filter(|symbol| self.0[*symbol] > 0))
    }

    fn codeword(&self, symbol: usize) -> usize {
        let own_length = self.0[symbol];
        let mut codeword = 0;
        for (other, &length) in self.0.iter().enumerate() {
            if length > 0 && (length, other) < (own_length, symbol) {
                codeword += 1 << (own_length - length);
            }
        }
        codeword
    }
}

/// A symbol of a dynamic header, which stands for one codeword length or for a run of them.
struct LengthRun {
    symbol: usize,
    extra: usize,
    extra_bits: usize,
}

struct Writer<'a> {
    choices: Choices<'a>,
    stream: Vec<u8>,
    bit_count: usize,
    content: Vec<u8>,
}

impl Writer<'_> {
    fn bits(&mut self, value: usize, count: usize) {
        for bit in 0..count {
            if self.bit_count.is_multiple_of(8) {
                self.stream.push(0);
            }
            self.stream[self.bit_count / 8] |= (((value >> bit) & 1) as u8) << (self.bit_count % 8);
            self.bit_count += 1;
        }
    }

    fn symbol(&mut self, code: &Code, symbol: usize) {
        // A code of one symbol or none leaves codewords undefined, and some inflaters take those too.
        if code.symbols().len() < 2 {
            let codeword = self.choices.below(2);
            return self.bits(codeword, code.0[symbol].max(1));
        }
        let codeword = code.codeword(symbol);
        for bit in (0..code.0[symbol]).rev() {
            self.bits(codeword >> bit, 1);
        }
    }

    fn block(&mut self, is_last: bool) {
        self.bits(is_last.into(), 1);
        let kind = self.choices.below(5).min(2);
        self.bits(kind, 2);
        match kind {
            0 => self.stored_block(),
            1 => self.fixed_block(),
            _ => self.dynamic_block(),
        }
    }

    fn stored_block(&mut self) {
        // The long one brings the farthest distances within reach.
        let length = [0, 1, 40, 33_000][self.choices.below(4)];
        self.bit_count = self.stream.len() * 8;
        self.bits(length, 16);
        let error = usize::from(self.choices.rarely());
        self.bits(!length ^ error, 16);
        let bytes = Vec::from_iter((0..length).map(|number| (number % 251) as u8));
        self.stream.extend(&bytes);
        self.bit_count += 8 * length;
        self.content.extend(bytes);
    }

    fn fixed_block(&mut self) {
        let literals = [&[8; 144][..], &[9; 112], &[7; 24], &[8; 8]].concat();
        self.block_body(&Code(literals), &Code(vec![5; 32]));
    }

    fn dynamic_block(&mut self) {
        // The header has room for 288 and 32 symbols, of which only 286 and 30 exist.
        let literal_count = [286, 257, 270, 285, 286, 286, 287, 288][self.choices.below(8)];
        let distance_count = [30, 1, 2, 12, 29, 30, 31, 32][self.choices.below(8)];
        let mut literals = self.some_symbols(literal_count);
        if !literals.contains(&END_OF_BLOCK) && !self.choices.rarely() {
            literals.push(END_OF_BLOCK);
        }
        let distances = self.some_symbols(distance_count);
        let literals = Code::for_symbols(literal_count, &literals, 15, &mut self.choices);
        let distances = Code::for_symbols(distance_count, &distances, 15, &mut self.choices);

        let runs = self.length_runs(&[&literals.0[..], &distances.0].concat());
        let used = (0..19).filter(|symbol| runs.iter().any(|run| run.symbol == *symbol));
        let run_code = Code::for_symbols(19, &Vec::from_iter(used), 7, &mut self.choices);
        let last_used = CODE_LENGTH_ORDER
            .iter()
            .rposition(|symbol| run_code.0[*symbol] > 0);
        let listed = last_used.unwrap_or(0).max(3) + 1;

        self.bits(literal_count - 257, 5);
        self.bits(distance_count - 1, 5);
        self.bits(listed - 4, 4);
        for symbol in &CODE_LENGTH_ORDER[..listed] {
            self.bits(run_code.0[*symbol], 3);
        }
        for run in runs {
            self.symbol(&run_code, run.symbol);
            self.bits(run.extra, run.extra_bits);
        }
        self.block_body(&literals, &distances);
    }

    /// Often the first or last ones of the alphabet, and often fewer than two.
    fn some_symbols(&mut self, size: usize) -> Vec<usize> {
        let mut symbols = Vec::new();
        for _ in 0..[0, 1, 2, 5, 9, 30][self.choices.below(6)] {
            let symbol = self.near_an_end(size);
            if !symbols.contains(&symbol) {
                symbols.push(symbol);
            }
        }
        symbols
    }

    fn near_an_end(&mut self, size: usize) -> usize {
        let reach = [3, 40][self.choices.below(2)];
        let step = self.choices.below(size.min(reach));
        [step, size - 1 - step][self.choices.below(2)]
    }

    fn length_runs(&mut self, lengths: &[usize]) -> Vec<LengthRun> {
        let mut runs = Vec::new();
        let mut at = 0;
        while at < lengths.len() {
            let length = lengths[at];
            let mut count = lengths[at..]
                .iter()
                .take_while(|other| **other == length)
                .count();
            // The last run may claim more lengths than the header has.
            if at + count == lengths.len() && self.choices.rarely() {
                count += 3;
            }
            let repeats = at > 0 && lengths[at - 1] == length;
            let (symbol, least, extra_bits) = match count {
                11.. if length == 0 => (18, 11, 7),
                3.. if length == 0 => (17, 3, 3),
                3.. if repeats => (16, 3, 2),
                _ => (length, 1, 0),
            };
            let extra = (count - least).min((1 << extra_bits) - 1);
            runs.push(LengthRun {
                symbol,
                extra,
                extra_bits,
            });
            at += least + extra;
        }
        runs
    }

    fn block_body(&mut self, literals: &Code, distances: &Code) {
        let mut symbols = literals.symbols();
        symbols.retain(|symbol| *symbol != END_OF_BLOCK);
        for _ in 0..self.choices.below(8).min(symbols.len()) {
            let symbol = symbols[self.near_an_end(symbols.len())];
            if symbol < END_OF_BLOCK {
                self.symbol(literals, symbol);
                self.content.push(symbol as u8);
            } else {
                self.copy(literals, symbol, distances);
            }
        }
        self.symbol(literals, END_OF_BLOCK);
    }

    /// Reserved symbols are given the meaning of the last valid one.
    fn copy(&mut self, literals: &Code, length_symbol: usize, distances: &Code) {
        let usable = distances.symbols();
        let distance_symbol = match usable.len() {
            0 => 0,
            count => usable[self.near_an_end(count)],
        };
        let (distance, distance_bits) = match distance_symbol.min(29) {
            small @ 0..4 => (small + 1, 0),
            large => (((2 + large % 2) << (large / 2 - 1)) + 1, large / 2 - 1),
        };
        let (length, length_bits) = match length_symbol - 257 {
            small @ 0..8 => (small + 3, 0),
            large @ 8..28 => (((4 + large % 4) << (large / 4 - 1)) + 3, large / 4 - 1),
            _ => (258, 0),
        };
        if distance > self.content.len() && !self.choices.rarely() {
            return;
        }
        self.symbol(literals, length_symbol);
        self.bits(0, length_bits);
        self.symbol(distances, distance_symbol);
        self.bits(0, distance_bits);
        for _ in 0..length {
            let source = self.content.len().checked_sub(distance);
            self.content.push(source.map_or(0, |at| self.content[at]));
        }
    }

    fn damage_rarely(&mut self) {
        if self.choices.rarely() {
            let at = self.choices.below(self.stream.len());
            self.stream[at] ^= 1 << self.choices.below(8);
        }
        if self.choices.rarely() {
            self.stream.push(0);
        } else if self.choices.rarely() {
            self.stream.pop();
        }
    }
}
