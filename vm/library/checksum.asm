;; A running checksum, so that one printed number depends on all of a program's data.
;;
;;   checksum(sum, number)        (sum * 31 + number) mod 1000000007
;;   checksum-text(sum, text)     the same for each byte in turn
;;   print-kept(texts)            prints the length and checksum of an array's texts, skipping nils

.const checksum-modulus: 1_000_000_007

.func checksum(sum, number)
    mul sum, sum, 31
    add sum, sum, number
    mod sum, sum, checksum-modulus
    ret sum

.func checksum-text(sum, text)
    .reg length, index, byte
    len length, text
    mov index, 0
    beq length, 0, done
next:
    get byte, text, index
    mul sum, sum, 31
    add sum, sum, byte
    mod sum, sum, checksum-modulus
    add index, index, 1
    blt index, length, next
done:
    ret sum

.func print-kept(r0)
    .reg texts, count, index, bytes, sum
    mov texts, r0
    len count, texts
    mov index, 0
    mov bytes, 0
    mov sum, 0
    jmp more?
read:
    get r1, texts, index
    add index, index, 1
    bf r1, more?
    len r0, r1
    add bytes, bytes, r0
    mov r0, sum
    call 2, checksum-text
    mov sum, r0
more?:
    blt index, count, read
    loadc r0, "kept"
    mov r1, bytes
    loadc r2, "bytes, checksum"
    mov r3, sum
    tailcall 4, print
