(** The kernel's laws, each as [law_NAME], and its rules for [If] and for integers. *)

From Coq Require Import Classical Lia Lra.
From Coquelicot Require Import Rcomplements Hierarchy Derive.
From Hedgeproof Require Export Definitions.

(** * Cases and order *)

Lemma if_true (P : Prop) a b : P -> (If P then a else b) = a.
Proof. unfold choose. destruct (decide P); tauto. Qed.

Lemma if_false (P : Prop) a b : ~ P -> (If P then a else b) = b.
Proof. unfold choose. destruct (decide P); tauto. Qed.

Lemma excluded_middle (P : Prop) : P \/ ~ P.
Proof. apply classic. Qed.

Lemma by_cases (P goal : Prop) : (P -> goal) -> (~ P -> goal) -> goal.
Proof. tauto. Qed.

Lemma rewrite_in (P : R -> Prop) a b : a = b -> P a -> P b.
Proof. now intros ->. Qed.

Lemma law_order x y : x <= y \/ y < x.
Proof. lra. Qed.

Lemma law_trichotomy x y : x < y \/ x = y \/ y < x.
Proof. lra. Qed.

Lemma law_abs x : Rabs x = If 0 <= x then x else - x.
Proof. unfold choose, Rabs. destruct decide, Rcase_abs; lra. Qed.

Lemma law_min x y : Rmin x y = If x <= y then x else y.
Proof. unfold choose, Rmin. destruct decide, Rle_dec; lra. Qed.

Lemma law_max x y : Rmax x y = If y <= x then x else y.
Proof. unfold choose, Rmax. destruct decide, Rle_dec; lra. Qed.

(** * Integers *)

Lemma Int_part_spec n x : (n <= Int_part x)%Z <-> IZR n <= x.
Proof.
  destruct (base_Int_part x). split; intros Hn.
  - apply IZR_le in Hn. lra.
  - enough (n < Int_part x + 1)%Z by lia. apply lt_IZR. rewrite plus_IZR. lra.
Qed.

Lemma Int_part_is n x : IZR n <= x < IZR n + 1 -> Int_part x = n.
Proof.
  intros [low high]. apply Int_part_spec in low.
  enough (~ (n + 1 <= Int_part x)%Z) by lia. rewrite Int_part_spec, plus_IZR. lra.
Qed.

Lemma Int_part_IZR n : Int_part (IZR n) = n.
Proof. apply Int_part_is. lra. Qed.

Lemma law_floor x : floor x <= x /\ x < floor x + 1.
Proof. unfold floor. destruct (base_Int_part x). lra. Qed.

Lemma law_integers_are_apart x y : integer x -> integer y -> x < y -> x + 1 <= y.
Proof. intros [m ->] [n ->] H%lt_IZR. rewrite <- plus_IZR. apply IZR_le. lia. Qed.

Lemma whole_number n : integer (IZR n).
Proof. now exists n. Qed.

Lemma whole_add x y : integer x -> integer y -> integer (x + y).
Proof. intros [m ->] [n ->]. rewrite <- plus_IZR. apply whole_number. Qed.

Lemma whole_mul x y : integer x -> integer y -> integer (x * y).
Proof. intros [m ->] [n ->]. rewrite <- mult_IZR. apply whole_number. Qed.

Lemma whole_neg x : integer x -> integer (- x).
Proof. intros [n ->]. rewrite <- opp_IZR. apply whole_number. Qed.

Lemma whole_if P x y : integer x -> integer y -> integer (If P then x else y).
Proof. unfold choose. now destruct decide. Qed.

Lemma whole_abs x : integer x -> integer (Rabs x).
Proof. rewrite law_abs. auto using whole_if, whole_neg. Qed.

Lemma whole_min x y : integer x -> integer y -> integer (Rmin x y).
Proof. rewrite law_min. apply whole_if. Qed.

Lemma whole_max x y : integer x -> integer y -> integer (Rmax x y).
Proof. rewrite law_max. apply whole_if. Qed.

Lemma whole_floor x : integer (floor x).
Proof. apply whole_number. Qed.

Lemma whole_factorial x : integer (factorial x).
Proof. apply whole_if; rewrite ?INR_IZR_INZ; apply whole_number. Qed.

Lemma integer_induction (P : R -> Prop) start :
  integer start -> P start -> (forall n, integer n /\ start <= n -> P n -> P (n + 1)) ->
  forall n, integer n /\ start <= n -> P n.
Proof.
  intros [s ->] base step x [[n ->] reached%le_IZR]. revert n reached.
  apply Z.le_ind; [now intros ? ? -> | exact base |].
  intros n reached Hn. rewrite succ_IZR. auto using whole_number, IZR_le.
Qed.

Lemma factorial_IZR n : factorial (IZR n) = INR (fact (Z.to_nat n)).
Proof. unfold factorial. now rewrite if_true, Int_part_IZR by apply whole_number. Qed.

Lemma factorial_pos x : 0 < factorial x.
Proof. unfold factorial, choose. destruct decide; [apply INR_fact_lt_0 | lra]. Qed.

Lemma law_next_factorial x : integer x -> 0 <= x -> factorial (x + 1) = (x + 1) * factorial x.
Proof.
  intros [n ->] H%le_IZR. rewrite <- succ_IZR, !factorial_IZR, Z2Nat.inj_succ, fact_simpl, mult_INR by lia.
  f_equal. rewrite INR_IZR_INZ. f_equal. lia.
Qed.

(** * Exponentials, logarithms and powers *)

Lemma law_power x y : 0 < x -> x ** y = exp (y * ln x).
Proof. apply if_true. Qed.

Lemma power_IZR x n : x ** IZR n = powerRZ x n.
Proof.
  unfold power. rewrite (if_true (integer _)), Int_part_IZR by apply whole_number.
  unfold choose. destruct decide; [now rewrite powerRZ_Rpower | reflexivity].
Qed.

Lemma power_nat x n : x ** IZR (Z.of_nat n) = x ^ n.
Proof. now rewrite power_IZR, pow_powerRZ. Qed.

Lemma power_0 x : x ** 0 = 1.
Proof. apply (power_nat x 0). Qed.

Lemma whole_pow x n : integer x -> integer (x ** IZR (Z.of_N n)).
Proof. intros [m ->]. rewrite <- N_nat_Z, power_nat, pow_IZR. apply whole_number. Qed.

Lemma law_power_of_zero y : y <> 0 -> 0 ** y = 0.
Proof.
  intros H. destruct (classic (integer y)) as [[n ->] | broken].
  - rewrite power_IZR. destruct n; simpl; rewrite ?pow_i, ?Rinv_0 by lia; lra.
  - unfold power. rewrite !if_false; auto. lra.
Qed.

Lemma power_pos x y : 0 < x -> 0 < x ** y.
Proof. intros. rewrite law_power by easy. apply exp_pos. Qed.

Lemma power_nonneg x y : 0 <= x -> 0 <= x ** y.
Proof.
  intros [H | <-]; [left; now apply power_pos |].
  destruct (Req_dec y 0) as [-> | H]; [rewrite power_0 | rewrite law_power_of_zero]; lra.
Qed.

Lemma power_half x : x ** (1 / 2) = sqrt x.
Proof.
  destruct (Rlt_le_dec 0 x) as [H | H]; unfold power.
  - rewrite if_true, <- Rpower_sqrt by easy. f_equal. lra.
  - rewrite sqrt_neg_0, !if_false; try lra.
    intros half. apply (law_integers_are_apart 0 _ (whole_number 0)) in half; lra.
Qed.

Lemma law_exp_of_sum x y : exp (x + y) = exp x * exp y.
Proof. apply exp_plus. Qed.

Lemma law_exp_of_multiple x y : exp (x * y) = exp x ** y.
Proof. now rewrite law_power, ln_exp, Rmult_comm by apply exp_pos. Qed.

Lemma law_exp_of_log x : 0 < x -> exp (ln x) = x.
Proof. apply exp_ln. Qed.

Lemma law_exp_rises x y : x < y -> exp x < exp y.
Proof. apply exp_increasing. Qed.

Lemma law_exp_tangent x : 1 + x <= exp x.
Proof. apply exp_ineq1_le. Qed.

Lemma law_log_of_exp x : ln (exp x) = x.
Proof. apply ln_exp. Qed.

Lemma law_log_of_product x y : 0 < x -> 0 < y -> ln (x * y) = ln x + ln y.
Proof. apply ln_mult. Qed.

Lemma law_log_of_power x y : 0 < x -> ln (x ** y) = y * ln x.
Proof. intros. now rewrite law_power, ln_exp. Qed.

Lemma law_log_rises x y : 0 < x -> x < y -> ln x < ln y.
Proof. apply ln_increasing. Qed.

Lemma law_power_of_power x y z : 0 <= x -> (x ** y) ** z = x ** (y * z).
Proof.
  intros [H | <-].
  - rewrite !(law_power x), <- law_exp_of_multiple by easy. f_equal. ring.
  - destruct (Req_dec z 0) as [-> | Hz]; [now rewrite Rmult_0_r, !power_0 |].
    destruct (Req_dec y 0) as [-> | Hy]; [| rewrite !law_power_of_zero; nra].
    now rewrite Rmult_0_l, power_0, law_power, ln_1, Rmult_0_r, exp_0 by lra.
Qed.

Lemma law_power_of_product x y z : 0 <= x -> 0 <= y -> (x * y) ** z = x ** z * y ** z.
Proof.
  destruct (Req_dec z 0) as [-> | Hz]; [rewrite !power_0; lra |].
  intros [Hx | <-] [Hy | <-]; rewrite ?Rmult_0_l, ?Rmult_0_r, ?law_power_of_zero by easy; try ring.
  rewrite !law_power, ln_mult, <- exp_plus by nra. f_equal. ring.
Qed.

Lemma law_whole_power_of_product x y z : integer z -> (x * y) ** z = x ** z * y ** z.
Proof. intros [n ->]. rewrite !power_IZR. apply powerRZ_mult. Qed.

Lemma law_next_power x y : integer y -> 0 <= y \/ x <> 0 -> x ** (y + 1) = x ** y * x.
Proof.
  intros [n ->] [H%le_IZR | H]; rewrite <- plus_IZR.
  - replace (n + 1)%Z with (Z.of_nat (S (Z.to_nat n))) by lia.
    rewrite <- (Z2Nat.id n H) at 2. rewrite !power_nat. simpl. ring.
  - rewrite !power_IZR, powerRZ_add by easy. simpl. ring.
Qed.

Lemma law_lambertw x : 0 <= x -> 0 <= lambertw x /\ lambertw x * exp (lambertw x) = x.
Proof. intros. unfold lambertw. destruct lambertw_exists as [w Hw]. simpl. now rewrite Rmax_right in Hw. Qed.

Lemma lambertw_above w x : 0 <= x -> w * exp w <= x -> w <= lambertw x.
Proof.
  intros [sign root]%law_lambertw H. apply Rnot_lt_le. intros less.
  pose proof (exp_increasing _ _ less). pose proof (exp_pos (lambertw x)). nra.
Qed.

Lemma lambertw_below w x : 0 <= x -> x <= w * exp w -> lambertw x <= w.
Proof.
  intros Hx H. destruct (law_lambertw x Hx) as [sign root]. apply Rnot_lt_le. intros less.
  pose proof (exp_increasing _ _ less). pose proof (exp_pos w). assert (0 <= w) by nra. nra.
Qed.

(** * Trigonometry *)

Lemma law_pythagoras x : cos x ** 2 = 1 - sin x ** 2.
Proof. rewrite !(power_nat _ 2), <- !Rsqr_pow2. apply cos2. Qed.

Lemma law_sin_of_sum x y : sin (x + y) = sin x * cos y + cos x * sin y.
Proof. apply sin_plus. Qed.

Lemma law_cos_of_sum x y : cos (x + y) = cos x * cos y - sin x * sin y.
Proof. apply cos_plus. Qed.

Lemma law_reflection x : sin (- x) = - sin x /\ cos (- x) = cos x.
Proof. auto using sin_neg, cos_neg. Qed.

Lemma law_right_angle : sin (PI / 2) = 1 /\ cos (PI / 2) = 0.
Proof. auto using sin_PI2, cos_PI2. Qed.

Lemma law_sin_is_positive x : 0 < x -> x < PI -> 0 < sin x.
Proof. apply sin_gt_0. Qed.

Lemma law_atan x : - (PI / 2) < atan x /\ atan x < PI / 2 /\ sin (atan x) = x * cos (atan x).
Proof. destruct (atan_bound x). rewrite sin_atan, cos_atan. lra. Qed.

(** * Sums *)

Definition ceiling (x : R) : Z := - Int_part (- x).

Lemma ceiling_spec n x : (ceiling x <= n)%Z <-> x <= IZR n.
Proof.
  transitivity (- n <= Int_part (- x))%Z; [unfold ceiling; lia |]. rewrite Int_part_spec, opp_IZR. lra.
Qed.

Lemma ceiling_IZR n : ceiling (IZR n) = n.
Proof. unfold ceiling. rewrite <- opp_IZR, Int_part_IZR. lia. Qed.

Lemma in_range_spec a b n : integer (IZR n) /\ a <= IZR n <= b <-> (ceiling a <= n <= Int_part b)%Z.
Proof. rewrite ceiling_spec, Int_part_spec. pose proof (whole_number n). tauto. Qed.

Definition sumZ (m n : Z) (f : R -> R) : R := sum_from m (Z.to_nat (n + 1 - m)) f.

Lemma sum_sumZ a b f : sum a b f = sumZ (ceiling a) (Int_part b) f.
Proof. reflexivity. Qed.

Lemma sumZ_empty m n f : (n < m)%Z -> sumZ m n f = 0.
Proof. intros. unfold sumZ. now replace (Z.to_nat _) with O by lia. Qed.

Lemma sumZ_first m n f : (m <= n)%Z -> sumZ m n f = f (IZR m) + sumZ (m + 1) n f.
Proof. intros. unfold sumZ. now replace (Z.to_nat (n + 1 - m)) with (S (Z.to_nat (n + 1 - (m + 1)))) by lia. Qed.

Lemma range_induction n (P : Z -> Prop) :
  (forall m, (n < m)%Z -> P m) -> (forall m, (m <= n)%Z -> P (m + 1)%Z -> P m) -> forall m, P m.
Proof.
  intros empty step m. remember (Z.to_nat (n + 1 - m)) as count eqn:E. revert m E.
  induction count; intros; [apply empty | apply step, IHcount]; lia.
Qed.

Lemma sumZ_splits m c n f : (m <= c + 1)%Z -> (c <= n)%Z -> sumZ m n f = sumZ m c f + sumZ (c + 1) n f.
Proof.
  induction m as [m | m ? IH] using (range_induction c); intros.
  - rewrite (sumZ_empty m c) by lia. replace m with (c + 1)%Z by lia. ring.
  - rewrite !(sumZ_first m), IH by lia. ring.
Qed.

(** Whatever holds of 0 and of each term, and is kept by addition, holds of the sum. *)
Lemma sum_induction (P : ((R -> R) -> R) -> Prop) a b :
  P (fun _ => 0) ->
  (forall k rest, integer k /\ a <= k <= b -> P rest -> P (fun f => f k + rest f)) ->
  P (sum a b).
Proof.
  intros empty step. change (P (sum_from (ceiling a) (Z.to_nat (Int_part b + 1 - ceiling a)))).
  generalize (Z.le_refl (ceiling a)). generalize (ceiling a) at 2 3 4. intros m.
  remember (Z.to_nat (Int_part b + 1 - m)) as count eqn:E. revert m E.
  induction count; intros; [exact empty |]. apply step; [apply in_range_spec | apply IHcount]; lia.
Qed.

Ltac sum_induction a b := pattern (sum a b); apply sum_induction; [| intros k rest inside IH].

Lemma law_sum_is_linear a b c f g : sum a b (fun k => c * f k + g k) = c * sum a b f + sum a b g.
Proof. sum_induction a b; rewrite ?IH; ring. Qed.

Lemma law_sum_of_equals a b f g : (forall k, integer k /\ a <= k <= b -> f k = g k) -> sum a b f = sum a b g.
Proof. intros H. sum_induction a b; now rewrite ?IH, ?H. Qed.

Lemma law_sum_of_zeros a b : sum a b (fun _ => 0) = 0.
Proof. sum_induction a b; lra. Qed.

Lemma law_sum_is_nonnegative a b f : (forall k, integer k /\ a <= k <= b -> 0 <= f k) -> 0 <= sum a b f.
Proof. intros H. sum_induction a b; [| specialize (H k inside)]; lra. Qed.

Lemma law_empty_sum a b f : b < a -> sum a b f = 0.
Proof. intros. sum_induction a b; lra. Qed.

Lemma law_sums_commute a b x y h :
  sum x y (fun j => sum a b (fun k => h k j)) = sum a b (fun k => sum x y (fun j => h k j)).
Proof.
  sum_induction a b; [apply law_sum_of_zeros |].
  rewrite <- IH, <- (Rmult_1_l (sum x y (fun j => h k j))), <- law_sum_is_linear.
  apply law_sum_of_equals. intros. ring.
Qed.

Lemma law_sum_of_ones a b : integer a -> integer b -> a <= b + 1 -> sum a b (fun _ => 1) = b + 1 - a.
Proof.
  intros [m ->] [n ->]. rewrite sum_sumZ, ceiling_IZR, Int_part_IZR, <- plus_IZR. intros H%le_IZR.
  induction m as [m | m ? IH] using (range_induction n).
  - rewrite sumZ_empty by lia. replace m with (n + 1)%Z by lia. ring.
  - rewrite sumZ_first, IH, !plus_IZR by lia. ring.
Qed.

Lemma law_sum_splits a b c f : integer c -> a <= c + 1 -> c <= b -> sum a b f = sum a c f + sum (c + 1) b f.
Proof.
  intros [n ->]. rewrite <- plus_IZR, !sum_sumZ, ceiling_IZR, Int_part_IZR, <- ceiling_spec, <- Int_part_spec.
  apply sumZ_splits.
Qed.

Lemma sum_around a b f j : integer j /\ a <= j <= b -> sum a b f = sum a (j - 1) f + f j + sum (j + 1) b f.
Proof.
  intros H. destruct (proj1 H) as [n ->]. apply in_range_spec in H.
  rewrite <- plus_IZR, <- minus_IZR, !sum_sumZ, ceiling_IZR, Int_part_IZR, (sumZ_splits _ (n - 1)) by lia.
  replace (n - 1 + 1)%Z with n by lia. rewrite (sumZ_first n) by lia. ring.
Qed.

Lemma law_sum_exceeds_a_term a b f j :
  (forall k, integer k /\ a <= k <= b -> 0 <= f k) -> integer j /\ a <= j <= b -> f j <= sum a b f.
Proof.
  intros H inside. rewrite (sum_around a b f j inside).
  enough (0 <= sum a (j - 1) f /\ 0 <= sum (j + 1) b f) by lra.
  split; apply law_sum_is_nonnegative; intros k [? ?]; apply H; split; auto; lra.
Qed.

Lemma law_sum_of_one_term a b f j :
  (forall k, integer k /\ a <= k <= b -> k <> j -> f k = 0) -> integer j /\ a <= j <= b -> sum a b f = f j.
Proof.
  intros H inside. rewrite (sum_around a b f j inside), !(law_sum_of_equals _ _ f (fun _ => 0)), !law_sum_of_zeros.
  1: ring.
  all: intros k [? ?]; apply H; [split |]; auto; lra.
Qed.

Lemma Int_part_shifts x n : Int_part (x + IZR n) = (Int_part x + n)%Z.
Proof. apply Int_part_is. rewrite plus_IZR. destruct (base_Int_part x). lra. Qed.

Lemma law_sum_shifts a b c f : integer c -> sum a b f = sum (a + c) (b + c) (fun k => f (k - c)).
Proof.
  intros [n ->]. rewrite !sum_sumZ, Int_part_shifts.
  replace (ceiling (a + IZR n)) with (ceiling a + n)%Z
    by (unfold ceiling; rewrite Ropp_plus_distr, <- opp_IZR, Int_part_shifts; lia).
  induction (ceiling a) as [m | m ? IH] using (range_induction (Int_part b)).
  - now rewrite !sumZ_empty by lia.
  - rewrite (sumZ_first m), (sumZ_first (m + n)), IH, <- minus_IZR by lia. rewrite Z.add_simpl_r. do 2 f_equal. lia.
Qed.

Lemma law_sum_reverses a b f : sum a b f = sum (- b) (- a) (fun k => f (- k)).
Proof.
  rewrite !sum_sumZ. unfold ceiling at 2. rewrite Ropp_involutive.
  replace (Int_part (- a)) with (- ceiling a)%Z by (unfold ceiling; lia).
  induction (ceiling a) as [m | m ? IH] using (range_induction (Int_part b)).
  - now rewrite !sumZ_empty by lia.
  - rewrite (sumZ_first m), IH, (sumZ_splits _ (- (m + 1)) (- m)) by lia.
    replace (- (m + 1) + 1)%Z with (- m)%Z by lia.
    rewrite (sumZ_first (- m)), (sumZ_empty (- m + 1)), opp_IZR, Ropp_involutive by lia. ring.
Qed.

(** * The mean value theorem, and Fermat's rule *)

Lemma slope_is_limit f x : differentiable f x -> derivable_pt_lim f x (slope f x).
Proof. intros [s H]. unfold slope. now rewrite (is_derive_unique f x s) by now apply is_derive_Reals. Qed.

Lemma mean_value a b f :
  a < b -> (forall t, a <= t <= b -> differentiable f t) -> exists c, f b - f a = slope f c * (b - a) /\ a < c < b.
Proof. intros. apply MVT_cor2; auto using slope_is_limit. Qed.

Lemma law_rises a b f :
  a <= b -> (forall t, a <= t <= b -> differentiable f t) -> (forall t, a < t < b -> 0 <= slope f t) -> f a <= f b.
Proof.
  intros [H | ->] smooth sign; [| lra]. destruct (mean_value a b f H smooth) as (c & rise & inside%sign). nra.
Qed.

Lemma law_rises_strictly a b f :
  a < b -> (forall t, a <= t <= b -> differentiable f t) -> (forall t, a < t < b -> 0 < slope f t) -> f a < f b.
Proof. intros H smooth sign. destruct (mean_value a b f H smooth) as (c & rise & inside%sign). nra. Qed.

Lemma law_fermat a b f : a < b -> differentiable f a -> (forall t, a < t < b -> f a <= f t) -> 0 <= slope f a.
Proof.
  intros H limit%slope_is_limit least. apply Rnot_lt_le. intros falls.
  destruct (limit (- slope f a)) as [[d Hd] near]; [lra |]. simpl in near.
  set (h := Rmin d (b - a) / 2).
  assert (0 < h < d /\ h < b - a) by (unfold h, Rmin; destruct Rle_dec; lra).
  assert (0 <= (f (a + h) - f a) / h) by (apply Rdiv_le_0_compat; [specialize (least (a + h)) |]; lra).
  assert (Rabs ((f (a + h) - f a) / h - slope f a) < - slope f a) as close%Rabs_def2
    by (apply near; [| rewrite Rabs_pos_eq]; lra).
  lra.
Qed.
