;; Weak boxes, ephemerons and registrations lead to short slices of long strings. Most die while a cycle is under way,
;; so that trimming meets weak objects that the collector has yet to find dead.
    .reg kept, weak, keeper, round, slot, item
    array kept, 20, nil
    array weak, 20, nil
    call 0, guardian
    mov keeper, r0
    mov round, 0
again:
    mod slot, round, 20
    buffer r0, 4000
    fill r0, 0, 4000, 97
    call 1, decode
    slice r0, r0, slot, 25
    pack item, r0
    set kept, slot, item
    mov r0, item
    call 1, weak-box
    mov r1, r0
    mov r0, item
    call 2, ephemeron
    set weak, slot, r0
    call 0, guardian
    mov r1, item
    call 2, guard
    mod r0, round, 7
    bne r0, 0, take
    mov r0, keeper
    mov r1, item
    get r2, item, 0
    call 3, guard
take:
    mov r0, keeper
    call 1, guarded
    add round, round, 1
    blt round, 500, again
    get r0, item, 0
    call 1, print
    pack r0, kept, weak, keeper
