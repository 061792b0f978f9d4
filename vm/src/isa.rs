//! The table of instructions, from which the assembler, the disassembler, the liveness analysis
//! and the reference page all take their facts.

/// What may stand in one position of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A register that is written.
    Dest,
    /// A register that is read, or an immediate.
    Value,
    /// Any number of values, up to the end of the line.
    Values,
    /// A literal, or the name of a constant, a parameter, a function or a native.
    Constant,
    /// A label of the same function.
    Label,
    /// The number of arguments.
    Count,
    /// A function, a native, or a register that holds either.
    Callee,
    /// A function.
    Function,
    /// A global.
    Global,
    /// A local of the same function.
    Local,
    /// A capture of the same function.
    Capture,
    /// A record type.
    Record,
    /// A record type and one of its fields, as `type.field`.
    Field,
    /// A record type, or as `type.field` one whose other fields do not matter.
    Part,
    /// A built-in type or a record type.
    Type,
}

/// Where execution goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// To the next instruction, or to the label if it has one and takes it.
    Next,
    /// To the next instruction, after a callee has set `r0`.
    Call,
    /// To the label if it has one, and never to the next instruction.
    Leave,
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    /// The instruction.
    pub opcode: Opcode,
    /// The heading under which the reference lists it.
    pub group: &'static str,
    /// Its name in source.
    pub mnemonic: &'static str,
    /// Its operands, each with the name that `help` uses.
    pub operands: &'static [(&'static str, Slot)],
    /// Where execution goes next.
    pub flow: Flow,
    /// What it does.
    pub help: &'static str,
}

impl Definition {
    /// How the instruction is written, such as `add d, a, b`.
    pub fn syntax(&self) -> String {
        let name = |&(name, slot): &(&str, Slot)| {
            if slot == Slot::Values { format!("{name}...") } else { name.to_owned() }
        };
        let operands: Vec<String> = self.operands.iter().map(name).collect();
        format!("{} {}", self.mnemonic, operands.join(", ")).trim_end().to_owned()
    }

    /// What may stand at a position.
    pub fn slot(&self, position: usize) -> Option<Slot> {
        match (self.operands.get(position), self.operands.last()) {
            (Some((_, Slot::Values)), _) | (None, Some((_, Slot::Values))) => Some(Slot::Value),
            (operand, _) => operand.map(|&(_, slot)| slot),
        }
    }
}

impl Opcode {
    /// The instruction's row in the table.
    pub fn definition(self) -> &'static Definition {
        &INSTRUCTIONS[self as usize]
    }

    /// The instruction that does the same, but takes more types of operand.
    #[inline(always)]
    pub(crate) const fn lenient(self) -> Opcode {
        use Opcode::*;
        match self {
            IQuot => Quot,
            IRem => Rem,
            IMod => Mod,
            BltNum => Blt,
            BleNum => Ble,
            BgtNum => Bgt,
            BgeNum => Bge,
            BeqNum => Bsame,
            BneNum => Bdiff,
            other => other,
        }
    }
}

macro_rules! instructions {
    ($($group:literal { $(
        $opcode:ident $mnemonic:literal ($($name:ident: $slot:ident),*) $flow:ident $help:literal;
    )* })*) => {
        /// An instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode {
            $($(#[doc = concat!("`", $mnemonic, "`")] $opcode,)*)*
        }

        /// Every instruction, in the order of [`Opcode`].
        pub const INSTRUCTIONS: &[Definition] = &[$($(Definition {
            opcode: Opcode::$opcode,
            group: $group,
            mnemonic: $mnemonic,
            operands: &[$((stringify!($name), Slot::$slot)),*],
            flow: Flow::$flow,
            help: $help,
        },)*)*];
    };
}

instructions! {
    "Loads and stores" {
        Mov "mov" (d: Dest, a: Value) Next "`d = a`";
        LoadC "loadc" (d: Dest, constant: Constant) Next
            "Loads a literal, a constant, a parameter, a function or a native";
        GetG "getg" (d: Dest, global: Global) Next "Loads a global, which starts as nil";
        SetG "setg" (global: Global, a: Value) Next "Stores a global";
        GetL "getl" (d: Dest, local: Local) Next "Loads a local, which starts as nil";
        SetL "setl" (local: Local, a: Value) Next "Stores a local";
        GetCap "getcap" (d: Dest, capture: Capture) Next "Loads a value that the running closure captured";
        Running "self" (d: Dest) Next "The running closure, in a function that has captures";
        Push "push" (a: Value) Next "Pushes on the frame's working stack";
        Pop "pop" (d: Dest) Next "Pops from the working stack";
        Peek "peek" (d: Dest, depth: Value) Next "Loads from the working stack; depth 0 is the top";
    }
    "Arithmetic" {
        Add "add" (d: Dest, a: Value, b: Value) Next "`a + b`";
        Sub "sub" (d: Dest, a: Value, b: Value) Next "`a - b`";
        Mul "mul" (d: Dest, a: Value, b: Value) Next "`a * b`";
        Div "div" (d: Dest, a: Value, b: Value) Next "`a / b`; for two integers, rounded down";
        Mod "mod" (d: Dest, a: Value, b: Value) Next "The remainder with the sign of `b`";
        Quot "quot" (d: Dest, a: Value, b: Value) Next "`a / b`, rounded towards zero";
        Rem "rem" (d: Dest, a: Value, b: Value) Next "The remainder with the sign of `a`";
        IQuot "iquot" (d: Dest, a: Value, b: Value) Next
            "`quot`, of whole numbers and nothing else. A float zero is no divisor either";
        IRem "irem" (d: Dest, a: Value, b: Value) Next "The same for `rem`";
        IMod "imod" (d: Dest, a: Value, b: Value) Next "The same for `mod`";
        Neg "neg" (d: Dest, a: Value) Next "`-a`";
        And "and" (d: Dest, a: Value, b: Value) Next "Bitwise and";
        Or "or" (d: Dest, a: Value, b: Value) Next "Bitwise or";
        Xor "xor" (d: Dest, a: Value, b: Value) Next "Bitwise exclusive or";
        Shl "shl" (d: Dest, a: Value, bits: Value) Next "Shifts left; losing a bit is an overflow";
        Shr "shr" (d: Dest, a: Value, bits: Value) Next "Shifts right, keeping the sign";
        Float "float" (d: Dest, a: Value) Next "The float nearest to a number";
        Int "int" (d: Dest, a: Value) Next "A number rounded towards zero, or a character's code point";
        CodePoint "codepoint" (d: Dest, c: Value) Next "`int`, of a character and nothing else";
        Char "char" (d: Dest, code: Value) Next "The character with a code point";
    }
    "Comparisons" {
        Eq "eq" (d: Dest, a: Value, b: Value) Next
            "Compares text by content, floats by bits, arrays and views by parent and range, and the rest by identity";
        Ne "ne" (d: Dest, a: Value, b: Value) Next "The opposite of `eq`";
        Lt "lt" (d: Dest, a: Value, b: Value) Next
            "`a < b`, for two numbers, two characters or two texts (by bytes); false with a NaN";
        Le "le" (d: Dest, a: Value, b: Value) Next "`a <= b`";
        Gt "gt" (d: Dest, a: Value, b: Value) Next "`a > b`";
        Ge "ge" (d: Dest, a: Value, b: Value) Next "`a >= b`";
        Cmp "cmp" (d: Dest, a: Value, b: Value) Next "-1, 0 or 1 in the order of `lt`; nil with a NaN";
        Not "not" (d: Dest, a: Value) Next "Whether `a` is nil or false";
        Is "is" (d: Dest, a: Value, type: Type) Next "Whether `a` is of a type";
        Expect "expect" (a: Value, type: Type) Next "Faults unless `a` is of a type";
        Hash "hash" (d: Dest, a: Value) Next
            "A non-negative integer that agrees with `eq`, for nil, a boolean, a character, a number or text";
    }
    "Branches" {
        Jmp "jmp" (label: Label) Leave "Jumps";
        Bt "bt" (a: Value, label: Label) Next "Jumps unless `a` is nil or false";
        Bf "bf" (a: Value, label: Label) Next "Jumps if `a` is nil or false";
        Beq "beq" (a: Value, b: Value, label: Label) Next "Jumps if `eq`";
        Bne "bne" (a: Value, b: Value, label: Label) Next "Jumps if `ne`";
        Blt "blt" (a: Value, b: Value, label: Label) Next "Jumps if `lt`";
        Ble "ble" (a: Value, b: Value, label: Label) Next "Jumps if `le`";
        Bgt "bgt" (a: Value, b: Value, label: Label) Next "Jumps if `gt`";
        Bge "bge" (a: Value, b: Value, label: Label) Next "Jumps if `ge`";
        Bsame "bsame" (a: Value, b: Value, label: Label) Next "Jumps if `cmp` gives 0, as it does for 1 and 1.0";
        Bdiff "bdiff" (a: Value, b: Value, label: Label) Next "Jumps unless `cmp` gives 0";
        BltNum "bltnum" (a: Value, b: Value, label: Label) Next "`blt`, for two numbers and nothing else";
        BleNum "blenum" (a: Value, b: Value, label: Label) Next "The same for `ble`";
        BgtNum "bgtnum" (a: Value, b: Value, label: Label) Next "The same for `bgt`";
        BgeNum "bgenum" (a: Value, b: Value, label: Label) Next "The same for `bge`";
        BeqNum "beqnum" (a: Value, b: Value, label: Label) Next "The same for `bsame`";
        BneNum "bnenum" (a: Value, b: Value, label: Label) Next "The same for `bdiff`";
        Bis "bis" (a: Value, type: Type, label: Label) Next "Jumps if `a` is of a type";
        Bisnt "bisnt" (a: Value, type: Type, label: Label) Next "Jumps unless `a` is of a type";
    }
    "Objects" {
        Record "record" (d: Dest, type: Record, fields: Values) Next "Allocates a record";
        GetF "getf" (d: Dest, record: Value, field: Field) Next "Loads a field";
        SetF "setf" (record: Value, field: Field, a: Value) Next "Stores a field";
        Array "array" (d: Dest, length: Value, a: Value) Next "Allocates an array filled with `a`";
        Pack "pack" (d: Dest, elements: Values) Next "Allocates an array of the operands";
        Buffer "buffer" (d: Dest, length: Value) Next "Allocates a buffer of zero bytes";
        Closure "closure" (d: Dest, function: Function, captures: Values) Next "Allocates a closure";
        SetCap "setcap" (closure: Value, index: Value, a: Value) Next "Replaces a capture, to tie closures that refer to each other";
    }
    "Sequences" {
        Len "len" (d: Dest, s: Value) Next "The length of an array, or the bytes of text or a buffer";
        Get "get" (d: Dest, s: Value, index: Value) Next "Loads an element, or a byte as an integer";
        Set "set" (s: Value, index: Value, a: Value) Next "Stores an element, or a buffer's byte";
        ALen "alen" (d: Dest, array: Value) Next "`len`, of an array and nothing else";
        AGet "aget" (d: Dest, array: Value, index: Value) Next "`get`, from an array and nothing else";
        ASet "aset" (array: Value, index: Value, a: Value) Next "`set`, in an array and nothing else";
        GetFloat "getfloat" (d: Dest, buffer: Value, index: Value) Next
            "Loads the raw float at byte `8 * index`";
        SetFloat "setfloat" (buffer: Value, index: Value, a: Value) Next
            "Stores a number as a raw float at byte `8 * index`";
        Slice "slice" (d: Dest, s: Value, start: Value, end: Value) Next
            "The part of text or an array from `start` up to `end`, without allocating";
        Concat "concat" (d: Dest, a: Value, b: Value) Next "Allocates two texts, or two arrays, joined";
        Clone "clone" (d: Dest, s: Value) Next
            "Allocates a copy of text, an array or a buffer; the copy of a slice lets its parent go";
        Fill "fill" (s: Value, start: Value, count: Value, a: Value) Next
            "Stores `a` in `count` elements or bytes";
        Copy "copy" (to: Value, at: Value, from: Value, start: Value, count: Value) Next
            "Copies between arrays, or from text or a buffer to a buffer; the ranges may overlap";
    }
    "Lists and trees" {
        ListLen "listlen" (d: Dest, list: Value, rest: Field) Next
            "The length of a list, or nil for anything else. A list is nil, or a record with an item in its first field and a list in `rest`";
        Member "member" (d: Dest, list: Value, rest: Field, a: Value) Next
            "The first record of a list whose item is `eq` to `a`, or false";
        Assoc "assoc" (d: Dest, list: Value, rest: Field, a: Value) Next
            "The first item of a list whose own first field is `eq` to `a`, or false; the items are records of the list's type";
        Alike "alike" (d: Dest, a: Value, b: Value, type: Record, other: Part) Next
            "Whether `a` and `b` are `eq`, or are arrays, buffers or records of the two types whose contents are alike; it ends on cycles. With `other` written as `type.field`, only that field counts";
        Digest "digest" (d: Dest, a: Value, type: Record, other: Part, third: Part) Next
            "A non-negative hash of all of `a` that agrees with `alike` for any two of the types. It takes linear time on shared and cyclic data too, and uses `identity-hash` for other objects";
    }
    "Calls" {
        Call "call" (count: Count, f: Callee) Call
            "Calls with arguments in `r0`-`r7` and the rest pushed in order; the result is in `r0`";
        TailCall "tailcall" (count: Count, f: Callee) Leave "Calls in place of the running frame";
        Apply "apply" (f: Callee, array: Value) Call "Calls with an array's elements as arguments, or the items of a list of records with two fields";
        TailApply "tailapply" (f: Callee, array: Value) Leave "Applies in place of the running frame";
        Ret "ret" (a: Value) Leave "Returns `a`; a bare `ret` returns `r0`";
        Frame "frame" (d: Dest) Next "An integer that stands for the running frame";
        Unwind "unwind" (frame: Value, a: Value) Leave "Returns `a` from that frame, dropping those above it";
        Argc "argc" (d: Dest) Next "The number of arguments";
        Arg "arg" (d: Dest, index: Value) Next "Loads an argument as it was passed, counting from 0";
    }
    "The machine" {
        Gc "gc" () Next "Forces a full collection";
        GcStep "gcstep" () Next "Forces the collector's next step, such as a minor collection";
        Fail "fail" (message: Value) Leave "Faults with a message";
        Trap "trap" (f: Value) Next
            "Has the next fault tail call `f` with its message and its place, unless it is an overflow, a limit or a failed `load`. `f` has no captures; nil or false sets no trap";
        Halt "halt" () Leave "Ends the program";
    }
}
