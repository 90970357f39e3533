(** All that a replayed proof needs. *)

From Coq Require Export Classical Lra.
From Coq Require Import FunctionalExtensionality.
From Hedgeproof Require Export Laws Derivatives Algebra Evaluation.

(** The kernel has one kind of power, and it adds -1/2. A theorem is stated with [x ^ n], [sqrt x] and [x - 1 / 2]. *)
Lemma as_usually_written (P : (R -> nat -> R) -> (R -> R) -> (R -> R -> R) -> Prop) :
  P (fun x n => x ** IZR (Z.of_nat n)) (fun x => x ** (1 / 2)) (fun p q => - p / q) ->
  P Rpow_def.pow sqrt (fun p q => - (p / q)).
Proof.
  match goal with |- ?given -> ?goal => replace goal with given; [easy |] end.
  f_equal; extensionality x; [extensionality n; now rewrite power_nat | now rewrite power_half | extensionality q; lra].
Qed.

(** To compare two formulas, Coq is to unfold the names of shared terms, and these only when nothing else is left. *)
Global Strategy 100 [IZR Rdiv Rle PI Rabs Rmin Rmax exp ln sin cos atan sqrt Rpow_def.pow].
Global Strategy 100 [choose integer floor factorial power sum differentiable slope lambertw has_slope steady].
Global Strategy 50 [Rminus Logic.not].
