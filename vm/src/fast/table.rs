//! The table of handlers, and the runs of them that are fused to save a dispatch.
//!
//! A fused run replaces only its first instruction's handler, so a jump into its middle, a fault
//! or a collection finds an ordinary instruction at every address.

/// The most instructions that one handler does.
pub(super) const LONGEST_RUN: u64 = 3;

macro_rules! define_handlers {
    (
        single { $($single:ident => $method:ident $(<$argument:tt>)?,)* }
        fused { $($fused:ident = $first:ident $(+ $rest:ident)+,)* }
    ) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(super) enum Handler {
            #[default]
            $($single,)*
            $($fused,)*
        }

        pub(super) const RUNS: &[(Handler, &[Handler])] =
            &[$((Handler::$fused, &[Handler::$first $(, Handler::$rest)+]),)*];

        $(const _: () = assert!([Handler::$first $(, Handler::$rest)+].len() as u64 <= LONGEST_RUN);)*
    };
}

/// Gives the table to another macro. It names each handler's method, which only the chain resolves.
macro_rules! with_table {
    ($define:ident) => {
        $define! {
            single {
                General => general,
                Mov => mov,
                Immediate => immediate,
                Constant => constant,
                GetGlobal => get_global,
                SetGlobal => set_global,
                GetLocal => get_local,
                SetLocal => set_local,
                GetCapture => get_capture,
                Running => running,
                ArgumentCount => argument_count,
                Argument => argument,
                Push => push,
                Pop => pop,
                Add => compute<{ Opcode::Add as u8 }>,
                Sub => compute<{ Opcode::Sub as u8 }>,
                Mul => compute<{ Opcode::Mul as u8 }>,
                Div => compute<{ Opcode::Div as u8 }>,
                Mod => compute<{ Opcode::Mod as u8 }>,
                And => compute<{ Opcode::And as u8 }>,
                AddImmediate => compute_immediate<{ Opcode::Add as u8 }>,
                SubImmediate => compute_immediate<{ Opcode::Sub as u8 }>,
                MulImmediate => compute_immediate<{ Opcode::Mul as u8 }>,
                DivImmediate => compute_immediate<{ Opcode::Div as u8 }>,
                ModImmediate => compute_immediate<{ Opcode::Mod as u8 }>,
                AndImmediate => compute_immediate<{ Opcode::And as u8 }>,
                Quot => compute<{ Opcode::Quot as u8 }>,
                Rem => compute<{ Opcode::Rem as u8 }>,
                QuotImmediate => compute_immediate<{ Opcode::Quot as u8 }>,
                RemImmediate => compute_immediate<{ Opcode::Rem as u8 }>,
                Or => compute<{ Opcode::Or as u8 }>,
                Xor => compute<{ Opcode::Xor as u8 }>,
                Shl => compute<{ Opcode::Shl as u8 }>,
                Shr => compute<{ Opcode::Shr as u8 }>,
                OrImmediate => compute_immediate<{ Opcode::Or as u8 }>,
                XorImmediate => compute_immediate<{ Opcode::Xor as u8 }>,
                ShlImmediate => compute_immediate<{ Opcode::Shl as u8 }>,
                ShrImmediate => compute_immediate<{ Opcode::Shr as u8 }>,
                Character => character,
                CodePoint => code_point,
                Expect => expect,
                ComputeAny => compute_any,
                Not => not,
                Hash => hash,
                Goto => goto,
                IfTrue => branch_truth<true>,
                IfFalse => branch_truth<false>,
                IfEqual => branch_equal<true>,
                IfUnequal => branch_equal<false>,
                IfEqualContents => branch_contents<true>,
                IfUnequalContents => branch_contents<false>,
                IfEqualImmediate => branch_equal_immediate<true>,
                IfUnequalImmediate => branch_equal_immediate<false>,
                IfLess => branch_order<{ Opcode::Lt as u8 }>,
                IfAtMost => branch_order<{ Opcode::Le as u8 }>,
                IfGreater => branch_order<{ Opcode::Gt as u8 }>,
                IfAtLeast => branch_order<{ Opcode::Ge as u8 }>,
                IfLessImmediate => branch_order_immediate<{ Opcode::Lt as u8 }>,
                IfAtMostImmediate => branch_order_immediate<{ Opcode::Le as u8 }>,
                IfGreaterImmediate => branch_order_immediate<{ Opcode::Gt as u8 }>,
                IfAtLeastImmediate => branch_order_immediate<{ Opcode::Ge as u8 }>,
                IfSame => branch_order<{ Opcode::Bsame as u8 }>,
                IfDifferent => branch_order<{ Opcode::Bdiff as u8 }>,
                IfSameImmediate => branch_order_immediate<{ Opcode::Bsame as u8 }>,
                IfDifferentImmediate => branch_order_immediate<{ Opcode::Bdiff as u8 }>,
                IfRecord => branch_record<true>,
                IfNotRecord => branch_record<false>,
                IfNumberedRecord => branch_numbered_record<true>,
                IfNotNumberedRecord => branch_numbered_record<false>,
                IfType => branch_type<true>,
                IfNotType => branch_type<false>,
                NewPair => new_pair,
                New1 => new_small<1>,
                New2 => new_small<2>,
                New3 => new_small<3>,
                New4 => new_small<4>,
                LibraryPair => library_pair,
                Library2 => library_small<2>,
                Library4 => library_small<4>,
                NewMany => new_many,
                Walk => walk,
                Alike => alike,
                NewArray => new_array,
                GetField => get_field<false>,
                GetNumberedField => get_field<true>,
                SetField => set_field<false>,
                SetNumberedField => set_field<true>,
                Length => length,
                Get => get,
                GetImmediate => get_immediate,
                GetFromSlice => get_from_slice,
                Unbox => unbox,
                Set => set,
                GetFloat => get_float,
                SetFloat => set_float,
                Slice => slice,
                Call1 => call<1>,
                Call2 => call<2>,
                Call3 => call<3>,
                CallMany => call_many,
                CallClosure => call_closure,
                TailCall => tail_call,
                TailCallLibrary => tail_call_library,
                TailCallClosure => tail_call_closure,
                CallAny => call_any,
                RetAny => ret_any,
                Ret => ret,
                RetImmediate => ret_immediate,
            }
            fused {
                // Setting up a call.
                MovMov = Mov + Mov,
                MovCall1 = Mov + Call1,
                MovCall2 = Mov + Call2,
                MovMovCall1 = Mov + Mov + Call1,
                MovMovCall2 = Mov + Mov + Call2,
                MovMovCall3 = Mov + Mov + Call3,
                MovSubCall1 = Mov + SubImmediate + Call1,
                SubCall1 = SubImmediate + Call1,
                FieldCall1 = GetField + Call1,
                MovFieldCall1 = Mov + GetField + Call1,
                MovCallClosure = Mov + CallClosure,
                // Computing a result and returning it.
                AddRet = Add + Ret,
                AddImmediateRet = AddImmediate + Ret,
                PairRet = NewPair + Ret,
                LibraryPairRet = LibraryPair + Ret,
                New2Ret = New2 + Ret,
                New4Ret = New4 + Ret,
                // Loading and then testing or using.
                FieldField = GetField + GetField,
                FieldIfFalse = GetField + IfFalse,
                FieldIfTrue = GetField + IfTrue,
                GetGet = Get + Get,
                GetAdd = Get + Add,
                GetIfAtMost = Get + IfAtMostImmediate,
                GetIfGreater = Get + IfGreaterImmediate,
                GlobalIfUnequal = GetGlobal + IfUnequal,
                ImmediateIfUnequal = Immediate + IfUnequal,
                CaptureCapture = GetCapture + GetCapture,
                // Testing and then loading.
                IfUnequalField = IfUnequalImmediate + GetField,
                IfNotRecordField = IfNotRecord + GetField,
                // Closing a loop.
                MovGoto = Mov + Goto,
                FieldGoto = GetField + Goto,
                StepIfLess = AddImmediate + IfLess,
                StepIfAtMost = AddImmediate + IfAtMost,
                StepGoto = AddImmediate + Goto,
                CountDown = SubImmediate + IfGreaterImmediate,
                // Wrapping an index.
                AddMod = Add + Mod,
                AddImmediateMod = AddImmediate + Mod,
            }
        }
    };
}
pub(super) use with_table;

with_table!(define_handlers);
