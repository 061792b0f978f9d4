;; Filters the rows of one large buffer, and keeps one row in a hundred.
;;
;; It stresses slices that share: the few rows that pass pin the whole buffer, as the views of a
;; filtered column do in Arrow.

.param rows = 50_000 in 0..100_000_000, "how many rows"
.param width = 200B in 0..1G, "bytes in each row"
.param every = 100 in 1..100_000_000, "one row in this many is kept"
.scale rows
.include <checksum>
.include <letters>

    .reg total, step, period, all, kept, index, start, end, row
    loadc total, rows
    loadc step, width
    loadc period, every
    mul r0, total, step
    call 1, letters
    mov all, r0
    div r0, total, period
    add r0, r0, 1
    array kept, r0, nil
    mov index, 0
    jmp more?
filter:
    mul start, index, step
    add end, start, step
    slice row, all, start, end
    mod r0, index, period
    bne r0, 0, next
    div r0, index, period
    set kept, r0, row
next:
    add index, index, 1
more?:
    blt index, total, filter
    mov r0, kept
    tailcall 1, print-kept
