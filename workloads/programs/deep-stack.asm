;; Deep recursion in which every frame holds an object, and makes garbage on the way down and up.
;;
;; It stresses the scanning of roots: without a stack watermark, every minor collection walks the
;; whole stack.

.param depth = 100_000 in 0..100_000_000, "frames on the stack"
.param garbage = 10 in 0..1_000_000_000, "short-lived objects that a frame makes, each way"
.param rounds = 3 in 0..1_000_000_000, "how many descents"
.scale depth

.record item(number, link)

    .reg left
    loadc left, rounds
    jmp more?
round:
    loadc r0, depth
    call 1, descend
    call 1, print
    sub left, left, 1
more?:
    bgt left, 0, round
    ret

;; The sum of the numbers up to the one in r0.
.func descend(r0)
    .reg held, sum
    beq r0, 0, done
    record held, item, r0, nil
    call 0, churn
    getf r0, held, item.number
    sub r0, r0, 1
    call 1, descend
    mov sum, r0
    call 0, churn
    getf r0, held, item.number
    add r0, r0, sum
done:
    ret

.func churn()
    .reg left
    loadc left, garbage
    jmp more?
waste:
    record r0, item, left, nil
    sub left, left, 1
more?:
    bgt left, 0, waste
    ret nil
