;; Batches of objects of growing sizes, of which a scattered few survive.
;;
;; Each batch is live all at once, and then leaves holes too small for the next batch's objects. It
;; stresses fragmentation, which a collector that does not move objects cannot undo.

.param batch = 1M in 0..1G, "bytes in each batch"
.param phases = 4 in 1..10, "batches in a round; each has objects four times the size of the last"
.param every = 8 in 1..1_000_000, "one object in this many survives, until the next round"
.param rounds = 30 in 0..1_000_000_000, "how many rounds"
.scale rounds
.include <checksum>

;; An object is an array: the next in its list, its number, and padding.
    .reg left, count, kept, phase, least, sum
    loadc left, rounds
    loadc count, phases
    array kept, count, nil
    mov sum, 0
    jmp more?
round:
    mov phase, 0
    mov least, 2
next-phase:
    mov r0, sum
    get r1, kept, phase
    set kept, phase, nil
    call 2, sum-list
    mov sum, r0
    mov r0, least
    call 1, new-batch
    call 1, thin
    set kept, phase, r0
    mul least, least, 4
    add phase, phase, 1
    blt phase, count, next-phase
    sub left, left, 1
more?:
    bgt left, 0, round
    loadc r0, "checksum"
    mov r1, sum
    tailcall 2, print

;; A list of objects with from `least` up to twice as many elements.
.func new-batch(least)
    .reg room, list, number, size, object
    loadc room, batch
    div room, room, 8
    mov list, nil
    mov number, 0
    jmp more?
make:
    mul size, number, 7
    mod size, size, least
    add size, size, least
    array object, size, number
    set object, 0, list
    mov list, object
    add number, number, 1
    sub room, room, size
    sub room, room, 1
more?:
    bgt room, 0, make
    ret list

;; Unlinks all but the objects whose numbers are multiples of `every`.
.func thin(list)
    .reg period, kept, next, number
    loadc period, every
    mov kept, nil
    bf list, done
look:
    get next, list, 0
    get number, list, 1
    mod number, number, period
    bne number, 0, skip
    set list, 0, kept
    mov kept, list
skip:
    mov list, next
    bt list, look
done:
    ret kept

;; Adds each object's last element and length to the checksum in r0.
.func sum-list(r0, r1)
    .reg list, size
    mov list, r1
    bf list, done
add-object:
    len size, list
    sub r1, size, 1
    get r1, list, r1
    add r1, r1, size
    call 2, checksum
    get list, list, 0
    bt list, add-object
done:
    ret
