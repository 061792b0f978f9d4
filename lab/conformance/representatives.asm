;; Guardians return representatives: young and old objects, a number, a slice, and one that another guardian watches.
    .reg first, second, ward, old, round
    call 0, guardian
    mov first, r0
    call 0, guardian
    mov second, r0
    pack old, 1
    gc
    mov round, 0
again:
    pack ward, round
    pack r2, round, old
    mov r0, first
    mov r1, ward
    push r2
    call 3, guard
    mov r0, second
    pop r1
    mov r2, round
    call 3, guard
    loadc r2, "text, of which a slice stands for the object"
    slice r2, r2, 2, 9
    mov r0, second
    mov r1, ward
    call 3, guard
    gcstep
    mov r0, first
    mov r1, ward
    mov r2, old
    call 3, guard
    mod r0, round, 5
    bne r0, 0, take
    gc
take:
    mov r0, first
    call 1, guarded
    mov r0, second
    call 1, guarded
    add round, round, 1
    blt round, 20, again
    gc
    pack r0, first, second, old
