//! A compiler from a subset of R7RS Scheme to assembly text.
//!
//! Text is read to data, expanded to a small tree with every name resolved, analysed for what each
//! function captures, and emitted. The standard procedures are Scheme too, in `library/`, and only
//! those that a program mentions are compiled.

mod assembly;
mod closures;
mod datum;
mod emit;
mod error;
mod expand;
mod inline;
mod library;
mod reader;
mod several;
mod sources;
mod tree;

pub use error::Error;
pub use sources::{File, ReadFile};

/// The compiler recurses on nested forms, so it runs on a stack that holds the deepest allowed.
const STACK_BYTES: usize = 256 << 20;

/// A compiled program.
#[derive(Debug)]
pub struct Compiled {
    /// Its assembly text.
    pub assembly: String,
    /// The files that it includes, in order.
    pub included: Vec<File>,
}

/// Compiles a program.
pub fn compile(program: File, read_file: ReadFile) -> Result<Compiled, Error> {
    let work = || {
        let mut hindsight = expand::Hindsight::default();
        let (mut program, sources) = loop {
            let known = hindsight.clone();
            let mut sources = sources::Sources::new(read_file);
            let forms = sources.open(program.clone());
            let expanded =
                forms.and_then(|forms| expand::expand(&forms, &mut sources, &mut hindsight));
            let expanded = expanded.map_err(|error| sources.locate(error))?;
            if hindsight == known {
                break (expanded, sources);
            }
        };
        closures::analyse(&mut program);
        let assembly = emit::emit(&program, &sources);
        Ok(Compiled { assembly, included: sources.files().skip(1).cloned().collect() })
    };
    std::thread::scope(|scope| {
        let spawned = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let refused = |error| {
            Error::new(0, format!("the compiler got no stack: {error}"), "allow more memory")
        };
        spawned.map_err(refused)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
