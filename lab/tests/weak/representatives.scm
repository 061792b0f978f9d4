(define (show . all) (write all) (newline))
(define kept (list 0))
(define (fresh n) (cons n kept))
(define first (make-guardian))
(define second (make-guardian))
(define (taken guardian) (let ((x (guardian))) (and x (car x))))

;; A guardian keeps a representative, but that does not make it alive for another guardian.
(define object (fresh 0))
(define box #f)
(define (represent! rep) (first object rep) (second rep) (set! box (make-weak-box rep)))
(represent! (fresh 1))
(collect-garbage)
(show (taken second) (taken first) (car (weak-box-value box)))
(set! object #f)
(collect-garbage)
(show (taken second) (taken first))

;; Nor does it keep its own object alive, though it brings it back.
(define (own! x) (first x (cons 2 x)))
(own! (fresh 3))
(collect-garbage)
(show (cadr (first)))

;; A dead guardian keeps no representative, even of a live object.
(define (abandon! rep) ((make-guardian) kept rep) (set! box (make-weak-box rep)))
(abandon! (fresh 4))
(collect-garbage)
(show (weak-box-value box))

;; A representative need not be an object.
(first (fresh 5) 2.5)
(second (fresh 6) "text")
(collect-garbage)
(show (first) (second))

;; What a guardian has saved is alive until it is taken, with all that it leads to.
(define inner (fresh 7))
(second inner)
(first (cons 8 inner))
(collect-garbage)
(set! inner #f)
(collect-garbage)
(show (taken second))
(show (taken first))
(collect-garbage)
(show (taken second))
