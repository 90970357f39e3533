(** Every word in a theorem that is not Coq's or Coquelicot's own is defined here.

    All values are real numbers, and all operations are total: [x / 0 = 0], and [ln x = 0] unless [0 < x]. So a theorem
    spells out its side conditions, such as [0 < x] for [ln x]. *)

From Coq Require Export Reals.
From Coq Require Import Classical ClassicalDedekindReals Lra.
From Coquelicot Require Derive.
Open Scope R_scope.

Lemma decide (P : Prop) : {P} + {~ P}.
Proof. destruct (sig_not_dec P) as [H | H]; [left; exact (NNPP P H) | right; exact H]. Qed.

Definition choose (P : Prop) (a b : R) : R := if decide P then a else b.
Notation "'If' P 'then' a 'else' b" := (choose P a b) (at level 200).

Definition integer (x : R) : Prop := exists n : Z, x = IZR n.

(** [Int_part x] is the greatest integer that is not above [x]. *)
Definition floor (x : R) : R := IZR (Int_part x).

Definition factorial (x : R) : R := If integer x then INR (fact (Z.to_nat (Int_part x))) else 1.

(** A power with a real exponent. Coq's [Rpower] alone would make [0 ** 2 = 1]. *)
Definition power (x y : R) : R := If 0 < x then Rpower x y else If integer y then powerRZ x (Int_part y) else 0.
Infix "**" := power (at level 30, right associativity) : R_scope.

Fixpoint sum_from (first : Z) (count : nat) (f : R -> R) : R :=
  match count with
  | O => 0
  | S rest => f (IZR first) + sum_from (first + 1) rest f
  end.

(** The sum of [f k] over the integers [k] with [a <= k <= b]. *)
Definition sum (a b : R) (f : R -> R) : R :=
  let first := (- Int_part (- a))%Z in
  sum_from first (Z.to_nat (Int_part b + 1 - first)) f.

Definition differentiable (f : R -> R) (x : R) : Prop := exists s, derivable_pt_lim f x s.
Definition slope (f : R -> R) (x : R) : R := Derive.Derive f x.

Lemma lambertw_exists (x : R) : {w : R | 0 <= w /\ w * exp w = Rmax 0 x}.
Proof.
  set (y := Rmax 0 x). assert (0 <= y) by apply Rmax_l.
  destruct (IVT (fun w => w * exp w - y) (-1) (y + 1)) as (w & _ & root); [reg | lra | | |].
  - pose proof (exp_pos (-1)). lra.
  - pose proof (exp_ineq1_le (y + 1)). nra.
  - exists w. pose proof (exp_pos w). split; nra.
Qed.

(** Lambert's W: for [0 <= x], the [w] with [w * exp w = x]. *)
Definition lambertw (x : R) : R := proj1_sig (lambertw_exists x).
