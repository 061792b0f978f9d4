;; Writes small programs, assembles each with `load`, runs it, and keeps the latest results.
;;
;; It stresses a native that allocates while no collection can happen. In a tight heap
;; `page-linked` overshoots its budget there, and other collectors run the native again. A loaded
;; string is a slice of its source, so each kept closure pins that text.

.param count = 100_000 in 0..1_000_000_000, "how many times to load"
.param distinct = 200 in 1..100_000, "how many different programs there are"
.param keep = 1000 in 1..10_000_000, "how many loaded functions are kept"
.scale count
.include <checksum>

    .reg total, programs, room, kept, index, slot, sum
    loadc total, count
    loadc programs, distinct
    loadc room, keep
    array kept, room, nil
    mov sum, 0
    mov index, 0
    jmp more?
next:
    mod r0, index, programs
    call 1, source
    call 1, load
    mov r1, r0
    call 0, r1                          ;; the entry code returns a closure
    mod slot, index, room
    get r1, kept, slot
    set kept, slot, r0
    bt r1, use                          ;; call the oldest closure, or at first the newest
    mov r1, r0
use:
    mov r0, index
    call 1, r1
    mov r1, r0
    mov r0, sum
    call 2, checksum
    mov sum, r0
    add index, index, 1
more?:
    blt index, total, next

    loadc r0, "loaded"
    mov r1, total
    loadc r2, "checksum"
    mov r3, sum
    call 4, print
    ret

;; Program k makes a closure that takes x to k * x plus the length of "program k".
.func source(k)
    mov r1, k
    mov r3, k
    loadc r0, "mov r0, "
    loadc r2, "\nclosure r0, scale, r0\nret\n.func scale(x)\n.capture k\nloadc r1, \"program "
    loadc r4, "\"\nlen r1, r1\ngetcap r2, k\nmul x, x, r2\nadd x, x, r1\nret x\n"
    tailcall 5, text
