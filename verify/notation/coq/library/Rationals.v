(** Rational numbers that Coq computes with quickly, and the real numbers that they stand for. *)

From Coq Require Import Lia Lra QArith Qreals Qround RMicromega.
From Bignums Require Import BigQ.
From Hedgeproof Require Import Laws.
Open Scope R_scope.

Definition real (q : bigQ) : R := Q2R (BigQ.to_Q q).
Definition of_Z (n : Z) : bigQ := BigQ.Qz (BigZ.of_Z n).
Definition ratio (n : Z) (d : positive) : bigQ := BigQ.of_Q (n # d).
Definition floor_of (q : bigQ) : Z := Qfloor (BigQ.to_Q q).

Lemma real_Qz n : real (BigQ.Qz n) = IZR (BigZ.to_Z n).
Proof. unfold real, Q2R. simpl. lra. Qed.

Lemma real_of_Z n : real (of_Z n) = IZR n.
Proof. unfold of_Z. now rewrite real_Qz, BigZ.spec_of_Z. Qed.

Lemma real_0 : real BigQ.zero = 0.
Proof. apply (real_of_Z 0). Qed.

Lemma real_1 : real BigQ.one = 1.
Proof. apply (real_of_Z 1). Qed.

Lemma real_ratio n d : real (ratio n d) = IZR n / IZR (Zpos d).
Proof. apply (Qeq_eqR _ (n # d)), BigQ.spec_of_Q. Qed.

Lemma real_add p q : real (BigQ.add_norm p q) = real p + real q.
Proof. unfold real. rewrite <- Q2R_plus. apply Qeq_eqR, BigQ.spec_add_norm. Qed.

Lemma real_mul p q : real (BigQ.mul_norm p q) = real p * real q.
Proof. unfold real. rewrite <- Q2R_mult. apply Qeq_eqR, BigQ.spec_mul_norm. Qed.

Lemma real_opp q : real (BigQ.opp q) = - real q.
Proof. unfold real. rewrite <- Q2R_opp. apply Qeq_eqR, BigQ.spec_opp. Qed.

Lemma real_sub p q : real (BigQ.sub_norm p q) = real p - real q.
Proof. unfold BigQ.sub_norm. now rewrite real_add, real_opp. Qed.

Lemma real_inv q : real (BigQ.inv_norm q) = / real q.
Proof.
  unfold real. rewrite (Qeq_eqR _ _ (BigQ.spec_inv_norm q)), Q2R_inv_ext.
  destruct Qeq_bool eqn:E; [| reflexivity]. now rewrite (Qeq_true _ _ E), Q2R_0, Rinv_0.
Qed.

Lemma real_compare p q : CompareSpec (real p = real q) (real p < real q) (real q < real p) (BigQ.compare p q).
Proof.
  rewrite BigQ.spec_compare. destruct (Qcompare_spec (BigQ.to_Q p) (BigQ.to_Q q)); constructor;
    first [now apply Qeq_eqR | now apply Qlt_Rlt].
Qed.

Lemma real_eqb p q : reflect (real p = real q) (BigQ.eq_bool p q).
Proof. apply Bool.iff_reflect. unfold BigQ.eq_bool. destruct (real_compare p q); split; easy || lra. Qed.

Definition whole_power (q : bigQ) (n : Z) : bigQ :=
  match n with
  | Z0 => BigQ.one
  | Zpos p => BigQ.power q n
  | Zneg p => BigQ.inv_norm (BigQ.power q (Zpos p))
  end.

Lemma real_whole_power q n : real (whole_power q n) = real q ** IZR n.
Proof.
  assert (H : forall p, real (BigQ.power q (Zpos p)) = powerRZ (real q) (Zpos p)).
  { intros. unfold real. rewrite <- Q2RpowerRZ by lia. apply Qeq_eqR, BigQ.spec_power. }
  rewrite power_IZR. destruct n; unfold whole_power; now rewrite ?real_inv, ?H, ?real_1.
Qed.

Lemma floor_of_spec q : floor_of q = Int_part (real q).
Proof.
  symmetry. apply Int_part_is. rewrite <- plus_IZR.
  assert (H : forall n, IZR n = Q2R (inject_Z n)) by (intros; unfold Q2R; simpl; lra).
  rewrite !H. split; [apply Qle_Rle, Qfloor_le | apply Qlt_Rlt, Qlt_floor].
Qed.
