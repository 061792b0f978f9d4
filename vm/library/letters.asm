;; Text to work on.
;;
;;   letters(length)        a new string: the alphabet, again and again

.func letters(length)
    .reg bytes, source, done, step
    buffer bytes, length
    loadc source, "abcdefghijklmnopqrstuvwxyz"
    mov done, 0
    mov step, 26
double:
    sub r1, length, done
    ble step, r1, fits
    mov step, r1
fits:
    copy bytes, done, source, 0, step
    add done, done, step
    mov source, bytes
    mov step, done
    blt done, length, double
    mov r0, bytes
    tailcall 1, decode
