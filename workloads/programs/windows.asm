;; Keeps every overlapping window of one text, as an n-gram index does.
;;
;; It stresses slices that copy. Shared, the windows cost a box each; copied, they cost the text's
;; size times their width. A policy that trims must leave them sharing.

.param size = 10_000B in 0..1G, "bytes of text"
.param width = 200B in 1..1G, "bytes in each window"
.scale size
.include <checksum>
.include <letters>

    .reg all, step, count, kept, start, end
    loadc r0, size
    call 1, letters
    mov all, r0
    loadc step, width
    len count, all
    sub count, count, step
    add count, count, 1
    bge count, 0, some
    mov count, 0
some:
    array kept, count, nil
    mov start, 0
    jmp more?
window:
    add end, start, step
    slice r0, all, start, end
    set kept, start, r0
    add start, start, 1
more?:
    blt start, count, window
    mov r0, kept
    tailcall 1, print-kept
