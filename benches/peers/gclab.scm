;;; As much of the library (gclab) as the Scheme workloads use, for Guile.
(define-module (gclab) #:export (define-parameter define-scale input-text))

;; Every parameter keeps its default.
(define-syntax-rule (define-parameter name default help ...) (define name default))
(define-syntax-rule (define-scale name) (begin))
(define (input-text) #f)
