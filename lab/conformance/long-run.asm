;; Thousands of collections of a heap that stays the same size. Before each step, a new object is stored
;; in an old record and an old array, and a reference moves from the end of a list to its head. A record and the
;; array are stored to just before each full collection and just after it, and another record once in 256 rounds.
;; That catches a barrier that stamps objects with a count of collections.
.param rounds = 1100 in 1..1_000_000, "full collections"
    .reg head, last, table, twice, rare, round, sum
    pack last, nil, 0
    mov head, last
    mov r0, 20
build:
    pack head, head, nil
    sub r0, r0, 1
    bgt r0, 0, build
    array table, 200, nil
    pack twice, nil
    pack rare, nil
    loadc round, rounds
    mov sum, 0
again:
    pack r0, round
    set last, 1, r0
    set twice, 0, r0
    set table, 199, r0
    gc
    pack r0, round
    set twice, 0, r0
    pack r0, round
    set table, 199, r0
    mod r0, round, 256
    bne r0, 30, step
    pack r0, round
    set rare, 0, r0
step:
    gcstep
    get r0, last, 1
    set head, 1, r0
    set last, 1, nil
    pack r0, round, nil
    mod r1, round, 4
    mul r1, r1, 60
    set table, r1, r0
    gcstep
    pack r0, round
    get r2, table, r1
    set r2, 1, r0
    gcstep
    array r0, 30, -1
    gcstep
    get r0, head, 1
    get r0, r0, 0
    add sum, sum, r0
    get r0, table, r1
    get r0, r0, 1
    get r0, r0, 0
    add sum, sum, r0
    get r0, twice, 0
    get r0, r0, 0
    add sum, sum, r0
    sub round, round, 1
    bgt round, 0, again
    get r1, rare, 0
    mov r0, sum
    call 2, print
