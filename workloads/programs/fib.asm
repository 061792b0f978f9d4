;; Recursive Fibonacci: calls and arithmetic, with no allocation.
;;
;; It stresses the interpreter alone, so the spread of its times across collectors is the noise
;; floor of a comparison.

.param n = 32 in 0..87, "which Fibonacci number"

    loadc r0, n
    call 1, fib
    call 1, print
    ret

.func fib(r0)
    .reg n, first
    blt r0, 2, done
    mov n, r0
    sub r0, n, 1
    call 1, fib
    mov first, r0
    sub r0, n, 2
    call 1, fib
    add r0, first, r0
    ret
done:
    ret
