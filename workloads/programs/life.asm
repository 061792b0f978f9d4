;; Conway's Life on a torus, with a new board for every generation.
;;
;; It stresses array access and arithmetic. Each board outlives exactly one successor, so little is
;; ever live. It prints the final population.

.param size = 64 in 1..65536, "cells along each side"
.param generations = 500 in 0..1_000_000_000, "how many steps to take"
.param pattern = "random" in "random" | "glider" | "r-pentomino" | "diehard", "the first board"
.param draw = false, "draw the last board"

    .reg side, board, left
    loadc side, size
    mov r0, side
    call 1, first-board
    mov board, r0
    loadc left, generations
    beq left, 0, finish
    mov r1, side
again:
    mov r0, board
    call 2, step
    mov board, r0
    sub left, left, 1
    bgt left, 0, again
finish:
    mov r0, board
    mov r1, side
    call 2, census
    call 1, print
    ret

;; The next generation. A board is an array of rows, and a cell is 0 or 1.
.func step(board, side)
    .reg next, last, y, up, mid, down, row, x, l, r, near, cell
    array next, side, nil
    sub last, side, 1
    mov y, 0
rows:
    add up, y, last
    mod up, up, side
    get up, board, up
    get mid, board, y
    add down, y, 1
    mod down, down, side
    get down, board, down
    array row, side, 0
    mov x, 0
cells:
    add l, x, last
    mod l, l, side
    add r, x, 1
    mod r, r, side
    get near, up, l
    get cell, up, x
    add near, near, cell
    get cell, up, r
    add near, near, cell
    get cell, mid, l
    add near, near, cell
    get cell, mid, r
    add near, near, cell
    get cell, down, l
    add near, near, cell
    get cell, down, x
    add near, near, cell
    get cell, down, r
    add near, near, cell
    beq near, 3, alive
    bne near, 2, dead
    get cell, mid, x
    bne cell, 1, dead
alive:
    set row, x, 1
    jmp advance
dead:
    set row, x, 0
advance:
    add x, x, 1
    blt x, side, cells
    set next, y, row
    add y, y, 1
    blt y, side, rows
    ret next

;; A third of the cells alive, by the Lehmer generator from 42; or a pattern in the middle.
.func first-board(r0)
    .reg side, board, name, is-random, state, y, x, row, cell
    mov side, r0
    loadc name, pattern
    loadc is-random, "random"
    eq is-random, name, is-random
    array board, side, nil
    mov state, 42
    mov y, 0
rows:
    array row, side, 0
    set board, y, row
    bf is-random, next-row
    mov x, 0
cells:
    mul state, state, 16807
    mod state, state, 2147483647
    mod cell, state, 3
    bne cell, 0, next-cell
    set row, x, 1
next-cell:
    add x, x, 1
    blt x, side, cells
next-row:
    add y, y, 1
    blt y, side, rows
    bt is-random, done
    mov r0, name
    call 1, picture
    mov r1, board
    mov r2, side
    call 3, stamp
done:
    ret board

;; A pattern's rows, with `/` between them.
.func picture(name)
    loadc r1, "glider"
    beq name, r1, glider
    loadc r1, "diehard"
    beq name, r1, diehard
    loadc r0, ".##/##./.#."
    ret
glider:
    loadc r0, ".#./..#/###"
    ret
diehard:
    loadc r0, "......#./##....../.#...###"
    ret

.func stamp(text, board, side)
    .reg length, index, mark, origin, y, x, row, column
    len length, text
    div origin, side, 2
    mov y, origin
    mov x, origin
    mov index, 0
marks:
    get mark, text, index
    char mark, mark
    bne mark, '#', blank
    mod row, y, side
    get row, board, row
    mod column, x, side
    set row, column, 1
blank:
    add x, x, 1
    bne mark, '/', next
    add y, y, 1
    mov x, origin
next:
    add index, index, 1
    blt index, length, marks
    ret nil

;; Counts the live cells, and draws them if `draw` is set.
.func census(r0, side)
    .reg board, drawing, alive, y, x, row, cell
    mov board, r0
    loadc drawing, draw
    mov alive, 0
    mov y, 0
rows:
    get row, board, y
    mov x, 0
cells:
    get cell, row, x
    add alive, alive, cell
    bf drawing, next-cell
    mov r0, '.'
    beq cell, 0, show
    mov r0, '#'
show:
    call 1, write
next-cell:
    add x, x, 1
    blt x, side, cells
    bf drawing, next-row
    call 0, print
next-row:
    add y, y, 1
    blt y, side, rows
    ret alive
