;; A long first-in, first-out queue, so the oldest objects die first.
;;
;; It is the opposite of what a generational collector hopes for: every object outlives the nursery,
;; and a dead old cell still points at the cells after it.

.param length = 50_000 in 0..1_000_000_000, "cells in the queue"
.param operations = 3_000_000 in 0..10_000_000_000, "cells that pass through"
.scale operations

.record cell(number, next)

    .reg wanted, total, head, tail, new, count, number, sum
    loadc wanted, length
    loadc total, operations
    add total, total, wanted
    record head, cell, 0, nil           ;; the cell before the first
    mov tail, head
    mov count, 0
    mov sum, 0
    jmp more?
enqueue:
    add count, count, 1
    record new, cell, count, nil
    setf tail, cell.next, new
    mov tail, new
    ble count, wanted, more?
    getf head, head, cell.next
    getf number, head, cell.number
    add sum, sum, number
    and sum, sum, 0xffff_ffff_ffff
more?:
    blt count, total, enqueue
    loadc r0, "sum"
    mov r1, sum
    tailcall 2, print
