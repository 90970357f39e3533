(** The kernel's rule of algebra, as a program that is proved right: a difference equals a form, as rational functions
    of atoms, and the form's sign is plain. *)

From Coq Require Import Bool Lia List Lra Ring_polynom RealField.
From Bignums Require Import BigQ.
From Hedgeproof Require Import Laws Rationals.
Import ListNotations.
Open Scope R_scope.

Inductive term :=
| Atom (index : nat) | Whole (n : Z) | Ratio (n : Z) (d : positive) | Pi
| Same (a : term) (* keeps a + b + c apart from (a + b) + c, as the kernel does *)
| Neg (a : term) | Abs (a : term) | Exp (a : term) | Factorial (a : term)
| Add (a b : term) | Mul (a b : term) | Div (a b : term) | Pow (a : term) (n : Z) | RealPow (a b : term).

Inductive relation := AtMost | Below | Equal | Not (r : relation).
Inductive fact := Fact (r : relation) (a b : term).
Inductive equation := Equation (a b : term).

Fixpoint same (s t : term) : bool :=
  match s, t with
  | Atom i, Atom j => Nat.eqb i j
  | Whole m, Whole n => Z.eqb m n
  | Ratio m c, Ratio n d => if Z.eqb m n then Pos.eqb c d else false
  | Pi, Pi => true
  | Same a, Same b | Neg a, Neg b | Abs a, Abs b | Exp a, Exp b | Factorial a, Factorial b => same a b
  | Add a b, Add c d | Mul a b, Mul c d | Div a b, Div c d | RealPow a b, RealPow c d =>
      if same a c then same b d else false
  | Pow a m, Pow b n => if Z.eqb m n then same a b else false
  | _, _ => false
  end.

Lemma same_eq s : forall t, same s t = true -> s = t.
Proof.
  induction s; destruct t; simpl; try discriminate; intros H; try apply andb_prop in H as [? ?];
    f_equal; auto; first [now apply Nat.eqb_eq | now apply Z.eqb_eq | now apply Pos.eqb_eq].
Qed.

(** * Signs *)

Inductive sign := Negative | Zero | Positive.
Scheme Equality for sign.

Definition is_sign (s : sign) (x : R) : Prop := match s with Negative => x < 0 | Zero => x = 0 | Positive => 0 < x end.
Definition signed (ss : list sign) (x : R) : Prop := exists s, In s ss /\ is_sign s x.
Definition any_sign := [Negative; Zero; Positive].
Definition among (ss : list sign) (s : sign) : bool := existsb (sign_beq s) ss.
Definition meet (ss tt : list sign) := filter (among ss) tt.
Definition image (f : sign -> list sign) (ss : list sign) := meet (flat_map f ss) any_sign.

Definition opposite s := match s with Negative => Positive | Zero => Zero | Positive => Negative end.
Definition magnitude s := match s with Zero => Zero | _ => Positive end.
Definition times s t := match s with Negative => opposite t | Zero => Zero | Positive => t end.
Definition plus s t := match s, t with Zero, _ => [t] | _, Zero => [s] | _, _ => if sign_beq s t then [s] else any_sign end.
Definition raised n s := if (n =? 0)%Z then Positive else if Z.even n then magnitude s else s.
Definition sign_of_Z n := match n with Zneg _ => Negative | Z0 => Zero | Zpos _ => Positive end.

Lemma among_In ss s : among ss s = true <-> In s ss.
Proof.
  unfold among. rewrite existsb_exists. split.
  - now intros (t & ? & ->%internal_sign_dec_bl).
  - exists s. now destruct s.
Qed.

Lemma signed_any x : signed any_sign x.
Proof. destruct (Rtotal_order x 0) as [| [|]]; [exists Negative | exists Zero | exists Positive]; simpl; auto. Qed.

Lemma signed_one s x : is_sign s x -> signed [s] x.
Proof. exists s. simpl. auto. Qed.

Lemma signed_meet ss tt x : signed ss x -> signed tt x -> signed (meet ss tt) x.
Proof.
  intros (s & ? & ?) (t & ? & ?). assert (s = t) as -> by (destruct s, t; simpl in *; easy || lra).
  exists t. unfold meet. now rewrite filter_In, among_In.
Qed.

Lemma signed_image f ss x y : signed ss x -> (forall s, is_sign s x -> signed (f s) y) -> signed (image f ss) y.
Proof.
  intros (s & inside & Hs) H. apply signed_meet, signed_any. destruct (H s Hs) as (t & ? & ?).
  exists t. rewrite in_flat_map. eauto.
Qed.

Lemma sign_times s t x y : is_sign s x -> is_sign t y -> is_sign (times s t) (x * y).
Proof. destruct s, t; simpl; nra. Qed.

Lemma sign_inverse s x : is_sign s x -> is_sign s (/ x).
Proof. destruct s; simpl; [apply Rinv_lt_0_compat | intros ->; apply Rinv_0 | apply Rinv_0_lt_compat]. Qed.

Lemma sign_IZR n : is_sign (sign_of_Z n) (IZR n).
Proof. destruct n; simpl; [reflexivity | now apply IZR_lt ..]. Qed.

Lemma sign_raised n s x : is_sign s x -> is_sign (raised n s) (x ** IZR n).
Proof.
  intros H. assert (natural : forall p, is_sign (raised (Zpos p) s) (x ^ Pos.to_nat p)).
  { induction p; rewrite ?Pos2Nat.inj_xI, ?Pos2Nat.inj_xO; simpl; rewrite ?Nat.add_0_r, ?pow_add, ?Rmult_1_r; auto.
    1: apply (sign_times _ _ _ _ IHp) in IHp as square; apply (sign_times _ _ _ _ H) in square.
    2: apply (sign_times _ _ _ _ IHp) in IHp as square.
    all: now destruct p, s. }
  rewrite power_IZR. destruct n; [simpl; lra | apply natural | apply sign_inverse, natural].
Qed.

Fixpoint relates (r : relation) (x y : R) : Prop :=
  match r with AtMost => x <= y | Below => x < y | Equal => x = y | Not r => ~ relates r x y end.

(** Whether [relates r x y] holds when [y - x] has the sign. *)
Fixpoint allows (r : relation) (s : sign) : bool :=
  match r, s with
  | Not r, _ => negb (allows r s)
  | AtMost, (Zero | Positive) | Below, Positive | Equal, Zero => true
  | _, _ => false
  end.

Lemma allows_spec r s x y : is_sign s (y - x) -> reflect (relates r x y) (allows r s).
Proof.
  intros H. induction r; simpl; [destruct s; constructor; simpl in H; lra .. |]. destruct IHr; constructor; tauto.
Qed.

(** * Polynomials, and quotients of products of them *)

Definition polynomial := Pol bigQ.
Definition padd := Padd BigQ.zero BigQ.add_norm BigQ.eq_bool.
Definition pmul := Pmul BigQ.zero BigQ.one BigQ.add_norm BigQ.mul_norm BigQ.eq_bool.
Definition peq := Peq BigQ.eq_bool.
Definition at_point (point : list R) : polynomial -> R := Pphi 0 Rplus Rmult real point.

Lemma real_morphism : ring_morph 0 1 Rplus Rmult Rminus Ropp eq
  BigQ.zero BigQ.one BigQ.add_norm BigQ.mul_norm BigQ.sub_norm BigQ.opp BigQ.eq_bool real.
Proof.
  constructor; auto using real_0, real_1, real_add, real_sub, real_mul, real_opp.
  intros p q. now destruct (real_eqb p q).
Qed.

Definition almost_ring := Rth_ARth (Eqsth R) (Eq_ext Rplus Rmult Ropp) RTheory.

Lemma at_padd point p q : at_point point (padd p q) = at_point point p + at_point point q.
Proof. apply (Padd_ok (Eqsth R) (Eq_ext _ _ _) almost_ring real_morphism). Qed.

Lemma at_pmul point p q : at_point point (pmul p q) = at_point point p * at_point point q.
Proof. apply (Pmul_ok (Eqsth R) (Eq_ext _ _ _) almost_ring real_morphism). Qed.

Lemma at_peq point p q : peq p q = true -> at_point point p = at_point point q.
Proof. intros H. now apply (Peq_ok (Eqsth R) (Eq_ext _ _ _) real_morphism). Qed.

Lemma at_constant point c : at_point point (Pc c) = real c.
Proof. reflexivity. Qed.

Definition product (factors : list polynomial) : polynomial := fold_right pmul (Pc BigQ.one) factors.

Fixpoint without (p : polynomial) (factors : list polynomial) : option (list polynomial) :=
  match factors with
  | [] => None
  | q :: rest => if peq p q then Some rest else option_map (cons q) (without p rest)
  end.

(** The factors that only the first list has, and those that only the second has. *)
Fixpoint unshared (ps qs : list polynomial) : list polynomial * list polynomial :=
  match ps with
  | [] => ([], qs)
  | p :: ps =>
      match without p qs with
      | Some qs => unshared ps qs
      | None => let (ps, qs) := unshared ps qs in (p :: ps, qs)
      end
  end.

Fixpoint leading (p : polynomial) : bigQ := match p with Pc c => c | Pinj _ p | PX p _ _ => leading p end.

Record quotient := Quotient {top : list polynomial; bottom : list polynomial}.

Definition constant c := Quotient [Pc c] [].
Definition qmul x y := Quotient (top x ++ top y) (bottom x ++ bottom y).
Definition qpow x (n : nat) := Nat.iter n (qmul x) (Quotient [] []).
Definition qadd x y :=
  let (only_x, only_y) := unshared (bottom x) (bottom y) in
  Quotient [padd (product (only_y ++ top x)) (product (only_x ++ top y))] (only_y ++ bottom x).

(** The divisor is made monic, so that 1 - x and x - 1 are one factor. *)
Definition reciprocal (p : polynomial) : quotient :=
  let c := BigQ.inv_norm (leading p) in
  match p with
  | Pc _ => constant c
  | _ => if BigQ.eq_bool c BigQ.zero then Quotient [] [p] else Quotient [Pc c] [pmul p (Pc c)]
  end.

Definition qinv x := fold_right (fun p => qmul (reciprocal p)) (Quotient (bottom x) []) (top x).

Section Quotients.
  Variable point : list R.
  Notation "[[ ps ]]" := (at_point point (product ps)).

  Lemma product_nil : [[ [] ]] = 1.
  Proof. apply real_1. Qed.

  Lemma product_cons p ps : [[ p :: ps ]] = at_point point p * [[ ps ]].
  Proof. apply at_pmul. Qed.

  Lemma product_app ps qs : [[ ps ++ qs ]] = [[ ps ]] * [[ qs ]].
  Proof. induction ps; cbn [app]; rewrite ?product_nil, ?product_cons, ?IHps; ring. Qed.

  Ltac multiply_out :=
    cbn [top bottom]; rewrite ?product_app, ?product_cons, ?at_padd, ?product_app, ?at_pmul, ?at_constant;
    try change [[ [] ]] with (real BigQ.one); rewrite ?real_1.

  Lemma without_ok p qs : forall rest, without p qs = Some rest -> [[ qs ]] = at_point point p * [[ rest ]].
  Proof.
    induction qs as [| q qs IH]; [easy |]. cbn [without]. destruct peq eqn:E.
    - intros ? [= <-]. now rewrite product_cons, (at_peq _ _ _ E).
    - destruct without; [| easy]. intros ? [= <-]. rewrite !product_cons, (IH _ eq_refl). ring.
  Qed.

  Lemma unshared_ok ps : forall qs, let (ps', qs') := unshared ps qs in
    exists common, [[ ps ]] = common * [[ ps' ]] /\ [[ qs ]] = common * [[ qs' ]].
  Proof.
    induction ps as [| p ps IH]; intros qs; cbn [unshared]; [exists 1; lra |].
    destruct without as [rest |] eqn:E.
    - specialize (IH rest). destruct unshared, IH as (c & Hp & Hq). exists (at_point point p * c).
      rewrite product_cons, (without_ok _ _ _ E), Hp, Hq. lra.
    - specialize (IH qs). destruct unshared, IH as (c & Hp & Hq). exists c. rewrite !product_cons, Hp. lra.
  Qed.

  Definition stands_for (x : quotient) (r : R) : Prop := [[ bottom x ]] <> 0 /\ [[ top x ]] = r * [[ bottom x ]].

  Lemma constant_ok c r : real c = r -> stands_for (constant c) r.
  Proof. unfold stands_for, constant. multiply_out. lra. Qed.

  Lemma qmul_ok x y r s : stands_for x r -> stands_for y s -> stands_for (qmul x y) (r * s).
  Proof. unfold stands_for, qmul. multiply_out. intros [? ->] [? ->]. split; [nra | ring]. Qed.

  Lemma qpow_ok x r n : stands_for x r -> stands_for (qpow x n) (r ^ n).
  Proof. intros. induction n; [split; simpl; rewrite real_1; lra | now apply qmul_ok]. Qed.

  Lemma qadd_ok x y r s : stands_for x r -> stands_for y s -> stands_for (qadd x y) (r + s).
  Proof.
    unfold stands_for, qadd. generalize (unshared_ok (bottom x) (bottom y)). destruct unshared. multiply_out.
    intros (c & -> & ->) [? ->] [? ->]. split; [apply Rmult_integral_contrapositive; split; nra | ring].
  Qed.

  Lemma reciprocal_ok p : at_point point p <> 0 -> stands_for (reciprocal p) (/ at_point point p).
  Proof.
    intros H. unfold reciprocal. set (c := BigQ.inv_norm _).
    destruct p; [apply constant_ok, real_inv | ..]; destruct (real_eqb c BigQ.zero) as [_ | nonzero];
      rewrite ?real_0 in *; split; multiply_out; try (now field); nra.
  Qed.

  Lemma qinv_ok x r : r <> 0 -> stands_for x r -> stands_for (qinv x) (/ r).
  Proof.
    intros Hr [Hb Ht]. replace (/ r) with (/ [[ top x ]] * [[ bottom x ]]) by (rewrite Ht; now field).
    assert (H : [[ top x ]] <> 0) by nra. clear Ht. unfold qinv. induction (top x) as [| p ps IH]; cbn [fold_right].
    - split; multiply_out; lra.
    - rewrite product_cons in *. rewrite Rinv_mult, Rmult_assoc. apply qmul_ok; [apply reciprocal_ok | apply IH]; nra.
  Qed.

  (** With monomial = t / b, the polynomial times a power of b, with the monomial replaced. *)
  Fixpoint reduced (fuel : nat) (monomial : bigQ * Mon) (t b p : polynomial) : polynomial :=
    match fuel with
    | O => p
    | S fuel =>
        let (low, high) := MFactor BigQ.zero BigQ.one BigQ.eq_bool (fun c _ => (BigQ.zero, c)) p (fst monomial) (snd monomial) in
        if peq high (Pc BigQ.zero) then p else reduced fuel monomial t b (padd (pmul high t) (pmul low b))
    end.

  Lemma reduced_ok fuel monomial t b :
    at_point point b <> 0 -> at_point point t = real (fst monomial) * Mphi 0 1 Rmult point (snd monomial) * at_point point b ->
    forall p, at_point point (reduced fuel monomial t b p) = 0 -> at_point point p = 0.
  Proof.
    intros Hb Ht. induction fuel; intros p; [easy |]. destruct monomial as [c m]. cbn [reduced fst snd] in *.
    assert (division : div_theory eq BigQ.add_norm BigQ.mul_norm real (fun c _ => (BigQ.zero, c)))
      by (constructor; intros; rewrite real_add, real_mul, real_0; ring).
    generalize (Mphi_ok (Eqsth R) (Eq_ext _ _ _) almost_ring real_morphism division p (c, m) point).
    destruct MFactor as [low high]. fold (at_point point). intros parts. destruct peq; [easy |].
    intros H%IHfuel. rewrite at_padd, !at_pmul, Ht in H. apply (Rmult_eq_reg_r (at_point point b)); [| easy].
    rewrite parts. lra.
  Qed.
End Quotients.

(** * The rule *)

Notation "'do' x <- a ; b" := (match a with Some x => b | None => None end) (at level 200, x name, a at level 100).

Definition noted (t : term) (atoms : list term) := if existsb (same t) atoms then atoms else t :: atoms.

(** Every term that may turn out to be an atom. *)
Fixpoint atoms_of (t : term) (atoms : list term) : list term :=
  match t with
  | Whole _ | Ratio _ _ => atoms
  | Same a | Neg a | Pow a (Z0 | Zpos _) => atoms_of a atoms
  | Add a b | Mul a b => atoms_of a (atoms_of b atoms)
  | Div a b => noted (Div (Whole 1) b) (atoms_of a (atoms_of b atoms))
  | Pow a _ => noted (Div (Whole 1) a) (atoms_of a atoms)
  | _ => noted t atoms
  end.

Fixpoint variable (t : term) (atoms : list term) : option polynomial :=
  match atoms with
  | [] => None
  | a :: rest => if same t a then Some (mkX BigQ.zero BigQ.one) else option_map (mkPinj 1) (variable t rest)
  end.

Fixpoint rewritten (t : term) (rewrites : list equation) : option term :=
  match rewrites with
  | [] => None
  | Equation a b :: rest => if same t a then Some b else rewritten t rest
  end.

Section Rule.
  Variables (facts : list fact) (rewrites : list equation) (atoms : list term).

  Definition given (t : term) (f : fact) (ss : list sign) : list sign :=
    let (r, a, b) := f in
    if same t (Add b (Neg a)) || (if same a (Whole 0) then same t b else false) then meet (filter (allows r) any_sign) ss
    else if (if same b (Whole 0) then same t a else false) then meet (filter (fun s => allows r (opposite s)) any_sign) ss
    else ss.

  Fixpoint signs (t : term) : list sign :=
    let shape :=
      match t with
      | Atom _ => any_sign
      | Whole n | Ratio n _ => [sign_of_Z n]
      | Pi | Exp _ | Factorial _ => [Positive]
      | Same a => signs a
      | Neg a => image (fun s => [opposite s]) (signs a)
      | Abs a => image (fun s => [magnitude s]) (signs a)
      | Add a b => let tt := signs b in image (fun s => image (plus s) tt) (signs a)
      | Mul a b | Div a b => let tt := signs b in image (fun s => image (fun t => [times s t]) tt) (signs a)
      | Pow a n => image (fun s => [raised n s]) (signs a)
      | RealPow a _ =>
          image (fun s => match s with Negative => any_sign | Zero => [Zero; Positive] | Positive => [Positive] end) (signs a)
      end in
    fold_right (given t) shape facts.

  Definition atom (t : term) : option quotient := do x <- variable t atoms; Some (Quotient [x] []).

  Definition worked_out (value : term -> option quotient) (t : term) : option quotient :=
    match t with
    | Whole n => Some (constant (of_Z n))
    | Ratio n d => Some (constant (ratio n d))
    | Same a => value a
    | Neg a => do x <- value a; Some (qmul (constant (of_Z (-1))) x)
    | Add a b => do x <- value a; do y <- value b; Some (qadd x y)
    | Mul a b => do x <- value a; do y <- value b; Some (qmul x y)
    | Div a b =>
        if among (signs b) Zero then if same a (Whole 1) then atom t else value (Mul a (Div (Whole 1) b))
        else do x <- value a; do y <- value b; Some (qmul x (qinv y))
    | Pow a (Zneg p) => do x <- value (Div (Whole 1) a); Some (qpow x (Pos.to_nat p))
    | Pow a n => do x <- value a; Some (qpow x (Z.to_nat n))
    | _ => atom t
    end.

  Fixpoint value (fuel : nat) (t : term) : option quotient :=
    match fuel with
    | O => None
    | S fuel => match rewritten t rewrites with Some b => value fuel b | None => worked_out (value fuel) t end
    end.

  Fixpoint vanishes (fuel : nat) (powers : list equation) (p : polynomial) : bool :=
    match powers with
    | [] => peq p (Pc BigQ.zero)
    | Equation a b :: rest =>
        match worked_out (value fuel) a, value fuel b with
        | Some (Quotient power []), Some (Quotient t b) =>
            match mon_of_pol BigQ.zero BigQ.eq_bool (product power) with
            | Some monomial => vanishes fuel rest (reduced fuel monomial (product t) (product b) p)
            | None => false
            end
        | _, _ => false
        end
    end.
End Rule.

Definition follows (fuel : nat) (goal : fact) (form : term) (facts : list fact) (rewrites powers : list equation) : bool :=
  let (r, a, b) := goal in
  let difference := Add (Add b (Neg a)) (Neg form) in
  let atoms := fold_right (fun '(Equation a b) atoms => atoms_of a (atoms_of b atoms)) (atoms_of difference []) (rewrites ++ powers) in
  match value facts rewrites atoms fuel difference with
  | Some x => forallb (allows r) (signs facts form) && vanishes facts rewrites atoms fuel powers (product (top x))
  | None => false
  end.

(** The premises imply the conclusion, one after another. *)
Fixpoint assuming {A} (holds : A -> Prop) (premises : list A) (conclusion : Prop) : Prop :=
  match premises with [] => conclusion | first :: rest => holds first -> assuming holds rest conclusion end.

Lemma assuming_all {A} (holds : A -> Prop) premises (conclusion : Prop) :
  (Forall holds premises -> conclusion) -> assuming holds premises conclusion.
Proof. induction premises; simpl; auto. Qed.

Section Soundness.
  Variable values : list R.

  Fixpoint eval (t : term) : R :=
    match t with
    | Atom i => nth i values 0
    | Whole n => IZR n
    | Ratio n d => IZR n / IZR (Zpos d)
    | Pi => PI
    | Same a => eval a
    | Neg a => - eval a
    | Abs a => Rabs (eval a)
    | Exp a => exp (eval a)
    | Factorial a => factorial (eval a)
    | Add a b => eval a + eval b
    | Mul a b => eval a * eval b
    | Div a b => eval a / eval b
    | Pow a n => eval a ** IZR n
    | RealPow a b => eval a ** eval b
    end.

  Definition holds (f : fact) : Prop := let (r, a, b) := f in relates r (eval a) (eval b).
  Definition equates (e : equation) : Prop := let (a, b) := e in eval a = eval b.

  Section Given.
    Variables (facts : list fact) (rewrites : list equation) (atoms : list term).
    Hypotheses (facts_hold : Forall holds facts) (rewrites_hold : Forall equates rewrites).

    Lemma signed_filter test x : (forall s, is_sign s x -> test s = true) -> signed (filter test any_sign) x.
    Proof. intros H. destruct (signed_any x) as (s & ? & ?). exists s. rewrite filter_In. auto. Qed.

    Lemma given_ok t ss : signed ss (eval t) -> signed (fold_right (given t) ss facts) (eval t).
    Proof.
      intros H. clear - facts_hold H. elim facts_hold; [easy |]. intros [r a b] rest fact _ IH. cbn [fold_right given].
      destruct orb eqn:E; [| clear E; destruct (if same b _ then _ else _) eqn:E; [| easy]];
        apply signed_meet; auto; apply signed_filter; intros s Hs.
      - destruct (allows_spec r s (eval a) (eval b)); try easy.
        apply orb_prop in E as [->%same_eq | [->%same_eq ->%same_eq]%andb_prop]; [easy |]. simpl. now rewrite Rminus_0_r.
      - destruct (allows_spec r (opposite s) (eval a) (eval b)); try easy.
        apply andb_prop in E as [->%same_eq ->%same_eq]. destruct s; simpl in *; lra.
    Qed.

    Lemma signs_ok t : signed (signs facts t) (eval t).
    Proof.
      induction t; cbn [signs]; apply given_ok; cbn [eval];
        try (apply (signed_image _ _ _ _ IHt) || apply (signed_image _ _ _ _ IHt1); intros s Hs);
        try (apply (signed_image _ _ _ _ IHt2); intros s' Hs'); try apply signed_one.
      - apply signed_any.
      - apply sign_IZR.
      - generalize (sign_times _ _ _ _ (sign_IZR n) (sign_inverse _ _ (sign_IZR (Zpos d)))). now destruct n.
      - apply PI_RGT_0.
      - exact IHt.
      - destruct s; simpl in *; lra.
      - unfold Rabs. destruct s, Rcase_abs; simpl in *; lra.
      - apply exp_pos.
      - apply factorial_pos.
      - destruct s, s'; try apply signed_any; apply signed_one; simpl in *; lra.
      - now apply sign_times.
      - now apply sign_times, sign_inverse.
      - now apply sign_raised.
      - destruct s; [apply signed_any | | now apply signed_one, power_pos].
        destruct (power_nonneg (eval t1) (eval t2)); [now right | exists Positive | exists Zero]; simpl; auto.
    Qed.

    Let point := map eval atoms.

    Lemma atom_ok t x : atom atoms t = Some x -> stands_for point x (eval t).
    Proof.
      assert (H : forall p, variable t atoms = Some p -> at_point point p = eval t).
      { unfold point. clear. induction atoms as [| a rest IH]; [easy |]. cbn [variable]. destruct same eqn:E.
        - intros ? [= <-]. rewrite (same_eq _ _ E). simpl. rewrite real_0, real_1. ring.
        - destruct variable; [| easy]. intros ? [= <-]. rewrite <- (IH _ eq_refl).
          now destruct p as [| j p |]; [| unfold at_point; cbn [mkPinj Pphi]; rewrite Pos.add_comm, BinList.jump_add |]. }
      unfold atom. destruct variable; [| easy]. intros [= <-].
      split; cbn [top bottom]; rewrite ?product_cons, ?(H _ eq_refl); simpl; rewrite real_1; lra.
    Qed.

    Definition sound (value : term -> option quotient) := forall t x, value t = Some x -> stands_for point x (eval t).

    Lemma worked_out_ok value : sound value -> sound (worked_out facts atoms value).
    Proof.
      intros IH t x.
      assert (use : forall a (f : quotient -> option quotient) (goal : Prop),
        (forall y, stands_for point y (eval a) -> f y = Some x -> goal) -> (do y <- value a; f y) = Some x -> goal).
      { intros a f goal H. destruct (value a) eqn:E; [eauto | easy]. }
      destruct t; cbn [worked_out]; try apply atom_ok.
      - intros [= <-]. apply constant_ok, real_of_Z.
      - intros [= <-]. apply constant_ok, real_ratio.
      - apply (IH t).
      - apply use. intros y Hy [= <-]. replace (eval (Neg t)) with (-1 * eval t) by (simpl; ring).
        apply qmul_ok, Hy. apply constant_ok, real_of_Z.
      - apply use. intros y Hy. apply use. intros z Hz [= <-]. now apply qadd_ok.
      - apply use. intros y Hy. apply use. intros z Hz [= <-]. now apply qmul_ok.
      - destruct among eqn:zero.
        + destruct same; [apply atom_ok |]. intros H%IH. simpl in *. unfold Rdiv in *. now rewrite Rmult_1_l in H.
        + apply use. intros y Hy. apply use. intros z Hz [= <-]. apply qmul_ok, qinv_ok; auto.
          fold eval. destruct (signs_ok t2) as ([] & inside%among_In & Hs); simpl in Hs; [lra | congruence | lra].
      - cbn [eval]. rewrite power_IZR. destruct n; apply use; intros y Hy [= <-].
        + apply (qpow_ok _ _ _ 0 Hy).
        + now apply qpow_ok.
        + simpl in *. rewrite <- pow_inv, <- (Rmult_1_l (/ _)). now apply qpow_ok.
    Qed.

    Lemma value_ok fuel : sound (value facts rewrites atoms fuel).
    Proof.
      induction fuel as [| fuel IH]; [easy |]. intros t x. cbn [value].
      destruct rewritten as [b |] eqn:E; [| now apply worked_out_ok].
      replace (eval t) with (eval b); [apply IH |]. clear IH.
      revert E. elim rewrites_hold; [easy |]. intros [l r] rest equal _ IH. simpl in *.
      destruct same eqn:found; [apply same_eq in found; congruence | auto].
    Qed.

    Lemma vanishes_ok fuel powers : Forall equates powers ->
      forall p, vanishes facts rewrites atoms fuel powers p = true -> at_point point p = 0.
    Proof.
      induction 1 as [| [a b] rest equal _ IH]; intros p; cbn [vanishes].
      - intros H. rewrite (at_peq _ _ _ H). apply real_0.
      - destruct worked_out as [[power [|]] |] eqn:Ha; try easy. destruct (value _ _ _ fuel b) as [[t u] |] eqn:Hb; [| easy].
        destruct mon_of_pol as [m |] eqn:Hm; [| easy]. intros H%IH. revert H.
        apply (worked_out_ok _ (value_ok fuel)) in Ha as [_ Ha]. apply value_ok in Hb as [Hu Hb].
        apply reduced_ok; [exact Hu |]. cbn [top bottom equates] in *.
        rewrite (mon_of_pol_ok (Eqsth R) (Eq_ext _ _ _) almost_ring real_morphism _ Hm).
        fold (at_point point). rewrite Ha, Hb, equal. simpl. rewrite real_1. ring.
    Qed.
  End Given.
End Soundness.

Definition algebra_step (goal : fact) (form : term) (facts : list fact) (rewrites powers : list equation) : Prop :=
  forall values,
  assuming (holds values) facts (assuming (equates values) rewrites (assuming (equates values) powers (holds values goal))).

Theorem algebra_rule fuel goal form facts rewrites powers :
  follows fuel goal form facts rewrites powers = true -> algebra_step goal form facts rewrites powers.
Proof.
  intros H values. apply assuming_all. intros Hf. apply assuming_all. intros Hr. apply assuming_all. intros Hp.
  destruct goal as [r a b]. unfold follows in H. destruct value as [x |] eqn:E; [| easy].
  apply andb_prop in H as [allowed zero]. apply (vanishes_ok values) in zero; auto.
  apply (value_ok values) in E as [nonzero equal]; auto. rewrite zero in equal. cbn [eval] in equal.
  destruct (signs_ok values facts Hf form) as (s & inside & Hs).
  rewrite forallb_forall in allowed. specialize (allowed s inside).
  destruct (allows_spec r s (eval values a) (eval values b)); try easy.
  now replace (eval values b - eval values a) with (eval values form) by nra.
Qed.

Definition enough_fuel := Z.to_nat 20000.

Ltac by_algebra :=
  lazymatch goal with |- algebra_step ?goal ?form ?facts ?rewrites ?powers =>
    exact_no_check (algebra_rule enough_fuel goal form facts rewrites powers
      ltac:(vm_cast_no_check (eq_refl true)))
  end.
