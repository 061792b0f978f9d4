;;; A term rewriter that expands and differentiates a polynomial.
;;;
;;; It models a theorem prover or an optimiser. Matching makes substitutions that die at once, and
;;; rewriting makes large immutable terms that share structure and live for a round. It stresses the
;;; nursery, promotion, and a stack as deep as the longest sum.
(import (scheme base) (scheme write) (gclab))

(define-parameter power 7 "the power of x + y + z that is expanded" 1 14)
(define-parameter rounds 4 "how many times, by each variable in turn" 0 1000000)
(define-scale rounds)

;; A term is a number, a symbol, or a list of an operator and its operands. In a rule, `(? name)`
;; matches any term, and `(? name test)` one that passes a test. The first rule that matches wins.
(define algebra
  '(((+ 0 (? a)) (? a))
    ((+ (? a) 0) (? a))
    ((+ (+ (? a) (? b)) (? c)) (+ (? a) (+ (? b) (? c))))

    ((* 0 (? a)) 0)
    ((* (? a) 0) 0)
    ((* 1 (? a)) (? a))
    ((* (? a) 1) (? a))
    ((* (+ (? a) (? b)) (? c)) (+ (* (? a) (? c)) (* (? b) (? c))))
    ((* (? a) (+ (? b) (? c))) (+ (* (? a) (? b)) (* (? a) (? c))))
    ((* (* (? a) (? b)) (? c)) (* (? a) (* (? b) (? c))))

    ((power (? a) zero) 1)
    ((power (? a) (next (? n))) (* (? a) (power (? a) (? n))))

    ((derivative (? v) (? v)) 1)
    ((derivative (? a atom) (? v)) 0)
    ((derivative (+ (? a) (? b)) (? v)) (+ (derivative (? a) (? v)) (derivative (? b) (? v))))
    ((derivative (* (? a) (? b)) (? v))
     (+ (* (derivative (? a) (? v)) (? b)) (* (? a) (derivative (? b) (? v)))))))

(define (atom? term) (not (pair? term)))
(define tests (list (cons 'atom atom?)))

(define-record-type hole (make-hole name test) hole? (name hole-name) (test hole-test))
(define-record-type rule (make-rule pattern result) rule? (pattern rule-pattern) (result rule-result))

(define (parse-pattern written)
  (cond ((atom? written) written)
        ((eq? (car written) '?)
         (make-hole (cadr written) (and (pair? (cddr written)) (cdr (assq (car (cddr written)) tests)))))
        (else (cons (car written) (map parse-pattern (cdr written))))))

;; A list of each operator with its rules, in order.
(define (index-rules written-rules)
  (if (null? written-rules)
      '()
      (let* ((index (index-rules (cdr written-rules)))
             (written (car written-rules))
             (rule (make-rule (parse-pattern (car written)) (parse-pattern (cadr written))))
             (entry (assq (caar written) index)))
        (cond (entry (set-cdr! entry (cons rule (cdr entry))) index)
              (else (cons (list (caar written) rule) index))))))

(define rule-index (index-rules algebra))

;; Extends the bindings so that the pattern equals the term, or returns #f.
(define (match pattern term bindings)
  (cond ((hole? pattern)
         (let ((bound (assq (hole-name pattern) bindings)) (test (hole-test pattern)))
           (cond (bound (and (equal? (cdr bound) term) bindings))
                 ((and test (not (test term))) #f)
                 (else (cons (cons (hole-name pattern) term) bindings)))))
        ((pair? pattern)
         (and (pair? term) (eq? (car pattern) (car term)) (match-each (cdr pattern) (cdr term) bindings)))
        (else (and (eqv? pattern term) bindings))))

(define (match-each patterns terms bindings)
  (if (null? patterns)
      bindings
      (let ((bindings (match (car patterns) (car terms) bindings)))
        (and bindings (match-each (cdr patterns) (cdr terms) bindings)))))

;; The normal form of a term whose operands are in normal form already.
(define (reduce term)
  (let try ((rules (cond ((assq (car term) rule-index) => cdr) (else '()))))
    (cond ((null? rules) term)
          ((match-each (cdr (rule-pattern (car rules))) (cdr term) '())
           => (lambda (bindings) (build (rule-result (car rules)) bindings)))
          (else (try (cdr rules))))))

;; Fills in a pattern from the inside out, reducing each term that it makes.
(define (build pattern bindings)
  (cond ((hole? pattern) (cdr (assq (hole-name pattern) bindings)))
        ((pair? pattern)
         (reduce (cons (car pattern) (map (lambda (operand) (build operand bindings)) (cdr pattern)))))
        (else pattern)))

(define (normalise term) (build term '()))

(define (numeral n) (if (= n 0) 'zero (list 'next (numeral (- n 1)))))

(define (count-monomials term)
  (if (and (pair? term) (eq? (car term) '+))
      (apply + (map count-monomials (cdr term)))
      1))

(define (evaluate term point)
  (cond ((number? term) term)
        ((symbol? term) (cdr (assq term point)))
        (else (let ((left (evaluate (cadr term) point)) (right (evaluate (car (cddr term)) point)))
                (case (car term)
                  ((+) (+ left right))
                  ((*) (* left right))
                  (else (error "a term is not in normal form:" (car term))))))))

(do ((round 0 (+ round 1))) ((= round rounds))
  (let* ((variable (list-ref '(x y z) (modulo round 3)))
         (result (normalise `(derivative (power (+ (+ x y) z) ,(numeral power)) ,variable)))
         (point `((x . 2) (y . 3) (z . ,(modulo round 5)))))
    (for-each display (list "by " variable ": " (count-monomials result) " monomials, value " (evaluate result point)))
    (newline)))
