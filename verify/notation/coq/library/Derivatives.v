(** The kernel's rules of differentiation. Each lemma takes the slope [s] in the form that the kernel writes it. *)

From Coq Require Import Classical FunctionalExtensionality Lia Lra Ranalysis5.
From Coquelicot Require Import Coquelicot.
From Hedgeproof Require Export Laws.

Definition has_slope (f : R -> R) (x s : R) : Prop := derivable_pt_lim f x s.

Lemma derivative_rule f x s : has_slope f x s -> differentiable f x /\ slope f x = s.
Proof. split; [now exists s | now apply is_derive_unique, is_derive_Reals]. Qed.

Lemma slope_as f x s s' : has_slope f x s -> s = s' -> has_slope f x s'.
Proof. now intros H <-. Qed.

Lemma slope_near f g x s : locally x (fun t => g t = f t) -> has_slope g x s -> has_slope f x s.
Proof. intros same H%is_derive_Reals. now apply is_derive_Reals, (is_derive_ext_loc g). Qed.

Lemma chain g f x outer a s : has_slope f x a -> has_slope g (f x) outer -> outer * a = s ->
  has_slope (fun t => g (f t)) x s.
Proof. intros Hf Hg <-. now apply (derivable_pt_lim_comp f g). Qed.

(** * Sums and products *)

Lemma slope_constant c x : has_slope (fun _ => c) x 0.
Proof. apply derivable_pt_lim_const. Qed.

Lemma slope_variable x : has_slope (fun t => t) x 1.
Proof. apply derivable_pt_lim_id. Qed.

Lemma slope_add f g x a b : has_slope f x a -> has_slope g x b -> has_slope (fun t => f t + g t) x (a + b).
Proof. apply derivable_pt_lim_plus. Qed.

Lemma slope_add_left f c x a : has_slope f x a -> has_slope (fun t => f t + c) x a.
Proof. intros. eapply slope_as; [apply slope_add; eauto using slope_constant | ring]. Qed.

Lemma slope_add_right c g x b : has_slope g x b -> has_slope (fun t => c + g t) x b.
Proof. intros. eapply slope_as; [apply slope_add; eauto using slope_constant | ring]. Qed.

Lemma slope_mul f g x a b :
  has_slope f x a -> has_slope g x b -> has_slope (fun t => f t * g t) x (a * g x + f x * b).
Proof. apply derivable_pt_lim_mult. Qed.

(** For a product of any length, whose factors' slopes are among the hypotheses. *)
Ltac product_rule :=
  intros; subst; eapply slope_as;
  [repeat first [eassumption | apply slope_constant | apply slope_mul] | cbv beta; ring].

Lemma slope_sum a b (f : R -> R -> R) x s :
  (forall k, integer k /\ a <= k <= b -> has_slope (fun t => f t k) x (s k)) ->
  has_slope (fun t => sum a b (f t)) x (sum a b s).
Proof. intros H. sum_induction a b; [apply slope_constant | apply (slope_add (fun t => f t k)); auto]. Qed.

(** * Nearness *)

Definition steady (P : R -> Prop) (x : R) : Prop := locally x (fun t => P t <-> P x).

Lemma stays_below f g x a b : has_slope f x a -> has_slope g x b -> f x < g x -> locally x (fun t => f t < g t).
Proof.
  intros Hf Hg less.
  assert (H : continuity_pt (g - f) x) by (apply derivable_continuous_pt; eexists; apply derivable_pt_lim_minus; eauto).
  apply continuity_pt_filterlim in H. unfold minus_fct in H.
  apply (filter_imp (fun t => 0 < g t - f t)); [intros; lra |]. apply (H (fun y => 0 < y)), open_gt. lra.
Qed.

Lemma steady_constant (P : Prop) x : steady (fun _ => P) x.
Proof. unfold steady. now apply filter_forall. Qed.

Section Comparisons.
  Variables (f g : R -> R) (x a b : R).
  Hypotheses (Hf : has_slope f x a) (Hg : has_slope g x b) (apart : f x <> g x).

  Ltac by_order :=
    unfold steady; destruct (Rdichotomy _ _ apart) as [H | H];
    [generalize (stays_below f g x a b Hf Hg H) | generalize (stays_below g f x b a Hg Hf H)];
    apply filter_imp; intros; lra.

  Lemma steady_le : steady (fun t => f t <= g t) x.
  Proof. by_order. Qed.

  Lemma steady_lt : steady (fun t => f t < g t) x.
  Proof. by_order. Qed.

  Lemma steady_eq : steady (fun t => f t = g t) x.
  Proof. by_order. Qed.
End Comparisons.

Section Connectives.
  Variables (P Q : R -> Prop) (x : R).
  Hypothesis HP : steady P x.

  Ltac by_truth HQ :=
    unfold steady in *; destruct (classic (P x));
    first [generalize (filter_and _ _ HP (HQ ltac:(assumption))) | generalize HP]; apply filter_imp; tauto.

  Lemma steady_and : (P x -> steady Q x) -> steady (fun t => P t /\ Q t) x.
  Proof. intros HQ. by_truth HQ. Qed.

  Lemma steady_or : (~ P x -> steady Q x) -> steady (fun t => P t \/ Q t) x.
  Proof. intros HQ. by_truth HQ. Qed.

  Lemma steady_implies : (P x -> steady Q x) -> steady (fun t => P t -> Q t) x.
  Proof. intros HQ. by_truth HQ. Qed.
End Connectives.

Lemma steady_forall a b (P : R -> R -> Prop) x :
  (forall k, integer k /\ a <= k <= b -> steady (fun t => P t k) x) ->
  steady (fun t => forall k, integer k /\ a <= k <= b -> P t k) x.
Proof.
  unfold steady. intros H.
  assert (each : forall m, (ceiling a <= m)%Z ->
    locally x (fun t => forall n, (m <= n <= Int_part b)%Z -> P t (IZR n) <-> P x (IZR n))).
  { intros m. induction m as [m | m ? IH] using (range_induction (Int_part b)); intros Hm.
    - apply filter_forall. intros. lia.
    - generalize (filter_and _ _ (H _ (proj2 (in_range_spec a b m) ltac:(lia))) (IH ltac:(lia))). apply filter_imp.
      intros t [first rest] n Hn. destruct (Z.eq_dec n m) as [-> |]; [exact first | apply rest; lia]. }
  generalize (each _ (Z.le_refl _)). apply filter_imp. intros t same.
  split; intros all k inside; destruct (proj1 inside) as [n ->]; apply same; auto; now apply in_range_spec.
Qed.

Lemma slope_if (P : R -> Prop) f g x s :
  steady P x -> (P x -> has_slope f x s) -> (~ P x -> has_slope g x s) ->
  has_slope (fun t => If P t then f t else g t) x s.
Proof.
  unfold steady. intros HP Hf Hg. destruct (classic (P x)); [apply (slope_near _ f) | apply (slope_near _ g)]; auto;
    generalize HP; apply filter_imp; intros; symmetry; [apply if_true | apply if_false]; tauto.
Qed.

(** * Partial derivatives: [partial_OP_N] is in the Nth argument *)

Ltac by_auto_derive := intros; apply is_derive_Reals; auto_derive; [tauto | rewrite ?(power_nat _ 2); field; auto].

Lemma partial_neg_0 x : has_slope (fun t => - t) x (-1).
Proof. by_auto_derive. Qed.

Lemma partial_div_0 x y : y <> 0 -> has_slope (fun t => t / y) x (1 / y).
Proof. by_auto_derive. Qed.

Lemma partial_div_1 x y : y <> 0 -> has_slope (fun t => x / t) y (- (x / y ** 2)).
Proof. by_auto_derive. Qed.

Lemma partial_exp_0 x : has_slope exp x (exp x).
Proof. apply derivable_pt_lim_exp. Qed.

Lemma partial_log_0 x : 0 < x -> has_slope ln x (1 / x).
Proof. intros. eapply slope_as; [now apply derivable_pt_lim_ln | lra]. Qed.

Lemma partial_sin_0 x : has_slope sin x (cos x).
Proof. apply derivable_pt_lim_sin. Qed.

Lemma partial_cos_0 x : has_slope cos x (- sin x).
Proof. apply derivable_pt_lim_cos. Qed.

Lemma partial_atan_0 x : has_slope atan x (1 / (1 + x ** 2)).
Proof. rewrite (power_nat _ 2). eapply slope_as; [apply derivable_pt_lim_atan | lra]. Qed.

Lemma partial_natural_power x p : has_slope (fun t => t ** IZR (Zpos p)) x (IZR (Zpos p) * x ** IZR (Zpos p - 1)).
Proof.
  replace (Zpos p - 1)%Z with (Z.of_nat (pred (Pos.to_nat p))) by lia. rewrite <- positive_nat_Z, power_nat.
  apply (slope_near _ (fun t => t ^ Pos.to_nat p)); [apply filter_forall; intros; now rewrite power_nat |].
  rewrite <- INR_IZR_INZ. apply derivable_pt_lim_pow.
Qed.

Lemma partial_whole_power x n : x <> 0 -> has_slope (fun t => t ** IZR n) x (IZR n * x ** IZR (n - 1)).
Proof.
  intros H. destruct n as [| p | p]; [| apply partial_natural_power |].
  - rewrite Rmult_0_l. eapply slope_near; [| apply (slope_constant 1)]. apply filter_forall. intros. now rewrite power_0.
  - apply (slope_near _ (fun t => 1 / t ** IZR (Zpos p))).
    { apply filter_forall. intros. rewrite !power_IZR. simpl. lra. }
    eapply (chain (fun t => 1 / t)); [apply partial_natural_power | apply partial_div_1 |].
    + rewrite power_IZR. now apply powerRZ_NOR.
    + unfold Z.sub. rewrite !power_IZR, !powerRZ_add by easy. change (IZR (Zneg p)) with (- IZR (Zpos p)).
      simpl. field. auto using pow_nonzero.
Qed.

Lemma slope_pow f g x a b s t :
  has_slope f x a -> has_slope g x b -> 0 < f x ->
  g x * f x ** g x / f x * a = s -> f x ** g x * ln (f x) * b = t -> has_slope (fun u => f u ** g u) x (s + t).
Proof.
  intros Hf Hg H <- <-. apply (slope_near _ (fun u => exp (g u * ln (f u)))).
  - generalize (stays_below _ _ _ _ _ (slope_constant 0 x) Hf H). apply filter_imp. intros. now rewrite law_power.
  - eapply (chain exp); [apply slope_mul; [exact Hg |] | apply partial_exp_0 |].
    + eapply (chain ln); eauto using partial_log_0.
    + rewrite law_power by easy. field. lra.
Qed.

Lemma partial_pow_0 x y : 0 < x -> has_slope (fun t => t ** y) x (y * x ** y / x).
Proof. intros. eapply slope_as; [eapply slope_pow; eauto using slope_variable, slope_constant | cbv beta; ring]. Qed.

Lemma partial_pow_1 x y : 0 < x -> has_slope (fun t => x ** t) y (x ** y * ln x).
Proof. intros. eapply slope_as; [eapply slope_pow; eauto using slope_variable, slope_constant | cbv beta; ring]. Qed.

Lemma slope_div f g x a b s t :
  has_slope f x a -> has_slope g x b -> g x <> 0 ->
  1 / g x * a = s -> - (f x / g x ** 2) * b = t -> has_slope (fun u => f u / g u) x (s + t).
Proof.
  intros Hf Hg H <- <-. eapply slope_as; [apply derivable_pt_lim_div; eauto |].
  rewrite (power_nat _ 2). unfold Rsqr. now field.
Qed.

Ltac by_winner Hf Hg :=
  intros; subst; eapply slope_near; [apply filter_forall; intros; symmetry; first [apply law_min | apply law_max] |];
  apply slope_if; [eapply steady_le; eauto | intros; apply (slope_as _ _ _ _ Hf) | intros; apply (slope_as _ _ _ _ Hg)];
  unfold choose; repeat destruct decide; lra.

Lemma slope_min f g x a b s t (Hf : has_slope f x a) (Hg : has_slope g x b) : f x <> g x ->
  (If f x < g x then 1 else 0) * a = s -> (If g x < f x then 1 else 0) * b = t ->
  has_slope (fun u => Rmin (f u) (g u)) x (s + t).
Proof. by_winner Hf Hg. Qed.

Lemma slope_max f g x a b s t (Hf : has_slope f x a) (Hg : has_slope g x b) : f x <> g x ->
  (If g x < f x then 1 else 0) * a = s -> (If f x < g x then 1 else 0) * b = t ->
  has_slope (fun u => Rmax (f u) (g u)) x (s + t).
Proof. by_winner Hf Hg. Qed.

Ltac one_side rule := intros; eapply slope_as; [eapply rule; eauto using slope_variable, slope_constant | cbv beta; ring].

Lemma partial_min_0 x y : x <> y -> has_slope (fun t => Rmin t y) x (If x < y then 1 else 0).
Proof. one_side slope_min. Qed.

Lemma partial_min_1 x y : x <> y -> has_slope (fun t => Rmin x t) y (If y < x then 1 else 0).
Proof. one_side slope_min. Qed.

Lemma partial_max_0 x y : x <> y -> has_slope (fun t => Rmax t y) x (If y < x then 1 else 0).
Proof. one_side slope_max. Qed.

Lemma partial_max_1 x y : x <> y -> has_slope (fun t => Rmax x t) y (If x < y then 1 else 0).
Proof. one_side slope_max. Qed.

Lemma partial_abs_0 x : x <> 0 -> has_slope Rabs x (If 0 < x then 1 else -1).
Proof. intros. unfold choose. destruct decide; [apply Rabs_derive_1 | apply Rabs_derive_2]; lra. Qed.

(** W is the inverse of [w * exp w]; it is continuous because that function rises. *)
Lemma lambertw_continuous x : 0 < x -> continuity_pt lambertw x.
Proof.
  intros H. apply continuity_pt_locally. intros [e He]. simpl.
  destruct (law_lambertw x) as [sign root]; [lra |]. set (w := lambertw x) in *.
  assert (low : (w - e / 2) * exp (w - e / 2) < x).
  { pose proof (exp_increasing (w - e / 2) w ltac:(lra)). pose proof (exp_pos (w - e / 2)). nra. }
  assert (high : x < (w + e / 2) * exp (w + e / 2)).
  { pose proof (exp_increasing w (w + e / 2) ltac:(lra)). pose proof (exp_pos w). nra. }
  generalize (filter_and _ _ (open_gt _ _ H) (filter_and _ _ (open_gt _ _ low) (open_lt _ _ high))).
  apply filter_imp. intros t (? & ? & ?).
  pose proof (lambertw_above (w - e / 2) t). pose proof (lambertw_below (w + e / 2) t). apply Rabs_def1; lra.
Qed.

Lemma partial_lambertw_0 x : 0 < x -> has_slope lambertw x (lambertw x / (x * (1 + lambertw x))).
Proof.
  intros H. set (f w := w * exp w).
  assert (Hf : forall w, derivable_pt_lim f w ((1 + w) * exp w)) by (unfold f; by_auto_derive).
  destruct (law_lambertw x) as [sign root]; [lra |]. pose proof (exp_pos (lambertw x)).
  assert (between : lambertw (x / 2) <= lambertw x <= lambertw (2 * x))
    by (split; [apply lambertw_below | apply lambertw_above]; lra).
  eapply slope_as.
  - apply (derivable_pt_lim_recip_interv f lambertw (x / 2) (2 * x) x (fun w _ => exist _ _ (Hf w))
      (lambertw_continuous x H) ltac:(lra) ltac:(lra) between).
    + intros t Ht. apply (law_lambertw t). lra.
    + simpl. nra.
  - simpl. set (w := lambertw x) in *. rewrite <- root. field. nra.
Qed.
