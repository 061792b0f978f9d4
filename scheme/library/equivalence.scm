;;; Equivalence.

(define-inline (eq? a b) (%test beq bne a b))
(define-inline (eqv? a b) (or (eq? a b) (and (%wide? a) (equal? a b))))
(define-inline (equal? a b) (%value alike a b 'pair 'string.text))
;; Whether something can be `equal?` to another without being `eq?`.
(define-inline (%compound? x) (or (pair? x) (%wide? x) (vector? x) (bytevector? x)))
