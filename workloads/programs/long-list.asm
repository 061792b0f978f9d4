;; Builds a very long list, sums it and drops it, again and again.
;;
;; It stresses depth: a collector that traces or frees by recursion overflows its own stack, and a
;; list offers a work list nothing to overlap.

.param length = 1_000_000 in 0..1_000_000_000, "cells in the list"
.param rounds = 5 in 0..1_000_000_000, "how many lists"
.scale length

.record cell(number, next)

    .reg left, list, number, sum
    loadc left, rounds
    jmp more?
round:
    mov list, nil
    mov sum, 0
    loadc number, length
    beq number, 0, report
build:
    record list, cell, number, list
    sub number, number, 1
    bgt number, 0, build
walk:
    getf number, list, cell.number
    add sum, sum, number
    getf list, list, cell.next
    bt list, walk
report:
    mov r0, sum
    call 1, print
    sub left, left, 1
more?:
    bgt left, 0, round
    ret
