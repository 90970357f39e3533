(** The kernel's rule of evaluation, as a program that is proved right: exact arithmetic where that is possible, and
    otherwise the intervals of the Interval library. *)

From Coq Require Import Bool Lia List Lra.
From Bignums Require Import BigQ.
From Interval Require Import Xreal Basic Interval Float_full Specific_bigint Specific_ops.
From Hedgeproof Require Import Laws Rationals.
Import ListNotations.
Open Scope R_scope.

Module F := SpecificFloat BigIntRadix2.
Module I := FloatIntervalFull F.

Inductive unary := UNeg | UAbs | UExp | ULog | USin | UCos | UAtan | UFloor | UFactorial | ULambertW.
Inductive binary := BAdd | BMul | BDiv | BPow | BMin | BMax.

(** [Local] is a de Bruijn index. [Foreign] and [Opaque] point to terms and formulas about which nothing is known. *)
Inductive expression :=
| Local (index : nat) | Foreign (index : nat) | Integral (n : Z) | Fraction (n : Z) (d : positive) | Circle
| Unary (op : unary) (a : expression) | Binary (op : binary) (a b : expression)
| Choice (test : formula) (a b : expression) | Total (low high body : expression)
with formula :=
| Top | Bottom | Opaque (index : nat)
| IsLe (a b : expression) | IsLt (a b : expression) | IsEq (a b : expression) | IsInteger (a : expression)
| And (p q : formula) | Or (p q : formula) | Implies (p q : formula)
| ForEach (low high : expression) (body : formula) | Sharing (a : expression) (body : formula).

Scheme expression_induction := Induction for expression Sort Prop
  with formula_induction := Induction for formula Sort Prop.
Combined Scheme syntax_induction from expression_induction, formula_induction.

Definition unary_meaning op : R -> R :=
  match op with
  | UNeg => Ropp | UAbs => Rabs | UExp => exp | ULog => ln | USin => sin | UCos => cos | UAtan => atan
  | UFloor => floor | UFactorial => factorial | ULambertW => lambertw
  end.

Definition binary_meaning op : R -> R -> R :=
  match op with BAdd => Rplus | BMul => Rmult | BDiv => Rdiv | BPow => power | BMin => Rmin | BMax => Rmax end.

Section Meaning.
  Variables (foreign : list (list R -> R)) (opaque : list (list R -> Prop)).

  Fixpoint meaning (e : expression) (env : list R) : R :=
    match e with
    | Local i => nth i env 0
    | Foreign i => nth i foreign (fun _ => 0) env
    | Integral n => IZR n
    | Fraction n d => IZR n / IZR (Zpos d)
    | Circle => PI
    | Unary op a => unary_meaning op (meaning a env)
    | Binary op a b => binary_meaning op (meaning a env) (meaning b env)
    | Choice test a b => If is_true_at test env then meaning a env else meaning b env
    | Total a b body => sum (meaning a env) (meaning b env) (fun k => meaning body (k :: env))
    end
  with is_true_at (p : formula) (env : list R) : Prop :=
    match p with
    | Top => True
    | Bottom => False
    | Opaque i => nth i opaque (fun _ => True) env
    | IsLe a b => meaning a env <= meaning b env
    | IsLt a b => meaning a env < meaning b env
    | IsEq a b => meaning a env = meaning b env
    | IsInteger a => integer (meaning a env)
    | And p q => is_true_at p env /\ is_true_at q env
    | Or p q => is_true_at p env \/ is_true_at q env
    | Implies p q => is_true_at p env -> is_true_at q env
    | ForEach a b body => forall k, integer k /\ meaning a env <= k <= meaning b env -> is_true_at body (k :: env)
    | Sharing a body => is_true_at body (meaning a env :: env)
    end.
End Meaning.

(** [None] is "not known". *)
Definition tells (answer : option bool) (P : Prop) : Prop :=
  match answer with Some true => P | Some false => ~ P | None => True end.

Definition inside (i : I.type) (x : R) : Prop := contains (I.convert i) (Xreal x).

Inductive enclosure := Exact (q : bigQ) | Within (i : I.type).
Definition encloses e x : Prop := match e with Exact q => real q = x | Within i => inside i x end.
Definition unknown := Within I.nai.

Lemma inside_nai x : inside I.nai x.
Proof. exact I. Qed.

Lemma inside_partial i (undefined : bool) x : contains (I.convert i) (if undefined then Xnan else Xreal x) -> inside i x.
Proof. unfold inside. destruct undefined; [now destruct I.convert | easy]. Qed.

Definition point (f : F.type) : I.type := if F.real f then I.bnd f f else I.nai.
Definition value_of (f : F.type) : R := proj_val (F.toX f).

Lemma inside_point f : inside (point f) (value_of f).
Proof.
  unfold point, inside, value_of. destruct F.real; [| exact I]. rewrite I.bnd_correct by reflexivity.
  change I.F.toX with F.toX. destruct F.toX; simpl; lra.
Qed.

Definition of_bigZ (n : bigZ) : I.type := point (Specific_ops.Float n BigZ.zero).

Lemma inside_bigZ n : inside (of_bigZ n) (IZR (BigZ.to_Z n)).
Proof.
  replace (IZR _) with (value_of (Specific_ops.Float n BigZ.zero)); [apply inside_point |].
  unfold value_of, F.toX, F.toF. generalize (BigIntRadix2.mantissa_sign_correct n). unfold BigIntRadix2.MtoZ.
  destruct BigIntRadix2.mantissa_sign as [| [] m]; [now intros -> | now intros [-> _] ..].
Qed.

(** * Guesses, which need no proof because they are checked *)

Definition length_of (n : bigZ) : Z := BigZ.to_Z (BigZ.log2 (BigZ.abs n)) + 1.
Definition parts (q : bigQ) := match q with BigQ.Qz n => (n, BigN.one) | BigQ.Qq n d => (n, d) end.
Definition height (q : bigQ) : Z := let (n, d) := parts q in Z.max (length_of n) (length_of (BigZ.Pos d)).

Fixpoint root_by_bits (bits : nat) (degree : positive) (n root : bigZ) : bigZ :=
  match bits with
  | O => root
  | S bit =>
      let larger := BigZ.add root (BigZ.shiftl BigZ.one (BigZ.of_Z (Z.of_nat bit))) in
      root_by_bits bit degree n (if BigZ.leb (BigZ.pow_pos larger degree) n then larger else root)
  end.

Definition guess_root (degree : positive) (q : bigQ) : bigQ :=
  let root n := root_by_bits (Z.to_nat (length_of n / Zpos degree + 1)) degree n BigZ.zero in
  let (n, d) := parts q in BigQ.div_norm (BigQ.Qz (root n)) (BigQ.Qz (root (BigZ.Pos d))).

Definition guess_floor (f : F.type) : bigZ :=
  match f with
  | Specific_ops.Float m e => if BigZ.ltb (BigZ.abs e) (BigZ.of_Z 100000) then BigZ.shiftl m e else BigZ.zero
  | _ => BigZ.zero
  end.

Section Evaluation.
  (** The precision of intervals, and the length in bits beyond which a rational number gives way to an interval. *)
  Variables (bits : positive) (limit : Z).
  Let prec := F.PtoP bits.

  Definition interval (e : enclosure) : I.type :=
    match e with
    | Exact (BigQ.Qz n) => of_bigZ n
    | Exact (BigQ.Qq n d) => I.div prec (of_bigZ n) (of_bigZ (BigZ.Pos d))
    | Within i => i
    end.

  Lemma inside_add i j x y : inside i x -> inside j y -> inside (I.add prec i j) (x + y).
  Proof. apply (I.add_correct prec i j (Xreal x) (Xreal y)). Qed.

  Lemma inside_sub i j x y : inside i x -> inside j y -> inside (I.sub prec i j) (x - y).
  Proof. apply (I.sub_correct prec i j (Xreal x) (Xreal y)). Qed.

  Lemma inside_mul i j x y : inside i x -> inside j y -> inside (I.mul prec i j) (x * y).
  Proof. apply (I.mul_correct prec i j (Xreal x) (Xreal y)). Qed.

  Lemma inside_div i j x y : inside i x -> inside j y -> inside (I.div prec i j) (x / y).
  Proof. intros. now apply (inside_partial _ (is_zero y)), (I.div_correct prec i j (Xreal x) (Xreal y)). Qed.

  Lemma inside_exp i x : inside i x -> inside (I.exp prec i) (exp x).
  Proof. apply (I.exp_correct prec i (Xreal x)). Qed.

  Lemma inside_ln i x : inside i x -> inside (I.ln prec i) (ln x).
  Proof.
    intros H%(I.ln_correct prec). apply (inside_partial _ (negb (is_positive x))).
    simpl in H. unfold Xln' in H. now destruct is_positive.
  Qed.

  Lemma inside_interval e x : encloses e x -> inside (interval e) x.
  Proof.
    destruct e as [[n | n d] | i]; [intros <- .. | easy]; [rewrite real_Qz; apply inside_bigZ |].
    replace (real _) with (IZR (BigZ.to_Z n) / IZR (BigZ.to_Z (BigZ.Pos d))); [apply inside_div; apply inside_bigZ |].
    unfold real, BigQ.to_Q, Q2R. rewrite BigN.spec_eqb. change (BigN.to_Z BigN.zero) with 0%Z. cbn [BigZ.to_Z].
    pose proof (BigN.spec_pos d). destruct (Z.eqb_spec (BigN.to_Z d) 0) as [-> |]; cbn [QArith_base.Qnum QArith_base.Qden].
    - unfold Rdiv. rewrite Rinv_0. ring.
    - now rewrite Z2Pos.id by lia.
  Qed.

  (** * Comparisons *)

  Definition at_most (a b : enclosure) : bool :=
    match a, b with
    | Exact p, Exact q => match BigQ.compare p q with Gt => false | _ => true end
    | _, _ => match I.sign_large (I.sub prec (interval b) (interval a)) with Xgt | Xeq => true | _ => false end
    end.

  Definition below (a b : enclosure) : bool :=
    match a, b with
    | Exact p, Exact q => match BigQ.compare p q with Lt => true | _ => false end
    | _, _ => match I.sign_strict (I.sub prec (interval b) (interval a)) with Xgt => true | _ => false end
    end.

  Lemma at_most_ok a b x y : encloses a x -> encloses b y -> at_most a b = true -> x <= y.
  Proof.
    intros Ha Hb. pose proof (inside_sub _ _ _ _ (inside_interval _ _ Hb) (inside_interval _ _ Ha)) as H.
    pose proof (I.sign_large_correct (I.sub prec (interval b) (interval a))) as sign.
    destruct a as [p |], b as [q |]; unfold at_most; [simpl in Ha, Hb; destruct (real_compare p q); easy || lra | ..].
    all: destruct I.sign_large; try easy; apply sign in H; [injection H | destruct H as [_ H]; simpl in H]; lra.
  Qed.

  Lemma below_ok a b x y : encloses a x -> encloses b y -> below a b = true -> x < y.
  Proof.
    intros Ha Hb. pose proof (inside_sub _ _ _ _ (inside_interval _ _ Hb) (inside_interval _ _ Ha)) as H.
    pose proof (I.sign_strict_correct (I.sub prec (interval b) (interval a))) as sign.
    destruct a as [p |], b as [q |]; unfold below; [simpl in Ha, Hb; destruct (real_compare p q); easy || lra | ..].
    all: destruct I.sign_strict; try easy; apply sign in H as [_ H]; simpl in H; lra.
  Qed.

  Definition zero := Exact BigQ.zero.
  Definition one := Exact BigQ.one.
  Definition is (c : bigQ) (e : enclosure) : bool := match e with Exact q => BigQ.eq_bool q c | _ => false end.

  Lemma is_ok c e x : encloses e x -> is c e = true -> x = real c.
  Proof. destruct e; [| easy]. simpl. destruct (real_eqb q c); congruence. Qed.

  Lemma zero_ok : encloses zero 0.
  Proof. exact real_0. Qed.

  Lemma one_ok : encloses one 1.
  Proof. exact real_1. Qed.

  Lemma point_ok f : encloses (Within (point f)) (value_of f).
  Proof. apply inside_point. Qed.

  Local Hint Resolve zero_ok one_ok point_ok inside_nai inside_point inside_interval inside_add inside_sub inside_mul
    inside_div inside_exp inside_ln : core.

  (** Take the first comparison in the goal, and learn what it shows if it succeeds. *)
  Ltac compare :=
    let E := fresh "E" in
    match goal with |- context [?test] => lazymatch test with
    | at_most ?a ?b => destruct (at_most a b) eqn:E; [eapply at_most_ok in E; [| solve [eauto] ..] | clear E]
    | below ?a ?b => destruct (below a b) eqn:E; [eapply below_ok in E; [| solve [eauto] ..] | clear E]
    | is ?c ?a =>
        destruct (is c a) eqn:E; [eapply is_ok in E; [| solve [eauto]]; rewrite ?real_0, ?real_1 in E | clear E]
    end end.

  (** * Operations *)

  Definition exact (q : bigQ) : enclosure := if (height q <=? limit)%Z then Exact q else Within (interval (Exact q)).

  Lemma exact_ok q x : real q = x -> encloses (exact q) x.
  Proof. intros. unfold exact. destruct Z.leb; [easy | now apply (inside_interval (Exact q))]. Qed.

  Definition add a b :=
    match a, b with
    | Exact p, Exact q => exact (BigQ.add_norm p q)
    | _, _ => Within (I.add prec (interval a) (interval b))
    end.

  Definition mul a b :=
    if is BigQ.zero a then zero else if is BigQ.zero b then zero else
    match a, b with
    | Exact p, Exact q => exact (BigQ.mul_norm p q)
    | _, _ => Within (I.mul prec (interval a) (interval b))
    end.

  Definition div a b :=
    if is BigQ.zero a then zero else
    match b with
    | Exact q => if is BigQ.zero b then zero else
        match a with Exact _ => mul a (Exact (BigQ.inv_norm q)) | Within i => Within (I.div prec i (interval b)) end
    | Within j => Within (I.div prec (interval a) j)
    end.

  Definition neg a := match a with Exact q => Exact (BigQ.opp q) | Within i => Within (I.neg i) end.

  Definition min a b :=
    if at_most a b then a else if at_most b a then b else
    let (i, j) := (interval a, interval b) in Within (I.meet (I.join i j) (I.meet (I.lower_extent i) (I.lower_extent j))).

  Lemma add_ok a b x y : encloses a x -> encloses b y -> encloses (add a b) (x + y).
  Proof. intros Ha Hb. destruct a, b; [apply exact_ok; rewrite real_add; now f_equal | apply inside_add; auto ..]. Qed.

  Lemma mul_ok a b x y : encloses a x -> encloses b y -> encloses (mul a b) (x * y).
  Proof.
    intros Ha Hb. unfold mul. do 2 (compare; [now rewrite E, ?Rmult_0_l, ?Rmult_0_r |]).
    destruct a, b; [apply exact_ok; rewrite real_mul; now f_equal | apply inside_mul; auto ..].
  Qed.

  Lemma div_ok a b x y : encloses a x -> encloses b y -> encloses (div a b) (x / y).
  Proof.
    intros Ha Hb. unfold div. compare; [unfold Rdiv; now rewrite E, Rmult_0_l |].
    destruct b; [| apply inside_div; auto]. compare; [unfold Rdiv; now rewrite E, Rinv_0, Rmult_0_r |].
    destruct a; [apply mul_ok; [easy |]; simpl; rewrite real_inv; now f_equal | apply inside_div; auto].
  Qed.

  Lemma neg_ok a x : encloses a x -> encloses (neg a) (- x).
  Proof. destruct a; [intros <-; apply real_opp | apply (I.neg_correct i (Xreal x))]. Qed.

  Lemma min_ok a b x y : encloses a x -> encloses b y -> encloses (min a b) (Rmin x y).
  Proof.
    intros Ha Hb. unfold min. compare; [now rewrite Rmin_left |]. compare; [now rewrite Rmin_right |].
    apply inside_interval in Ha, Hb. repeat apply I.meet_correct.
    - apply I.join_correct. apply Rmin_case; auto.
    - apply (I.lower_extent_correct _ _ _ Ha), Rmin_l.
    - apply (I.lower_extent_correct _ _ _ Hb), Rmin_r.
  Qed.

  Definition abs a := match a with Exact _ => if at_most zero a then a else neg (min a (neg a)) | Within i => Within (I.abs i) end.

  Lemma abs_ok a x : encloses a x -> encloses (abs a) (Rabs x).
  Proof.
    intros H. destruct a; [| now apply (I.abs_correct i (Xreal x))]. unfold abs. compare; [now rewrite Rabs_pos_eq |].
    replace (Rabs x) with (- Rmin x (- x)) by (unfold Rabs, Rmin; destruct Rcase_abs, Rle_dec; lra).
    auto using neg_ok, min_ok.
  Qed.

  Definition pow_whole a (n : Z) :=
    let rough _ := if (n =? 0)%Z then one else Within (I.power_int prec (interval a) n) in
    match a with
    | Exact q => if (Z.abs n * (height q - 1) <=? limit)%Z then Exact (whole_power q n) else rough tt
    | Within _ => rough tt
    end.

  Lemma pow_whole_ok a x n : encloses a x -> encloses (pow_whole a n) (x ** IZR n).
  Proof.
    intros H. assert (rough : encloses (if (n =? 0)%Z then one else Within (I.power_int prec (interval a) n)) (x ** IZR n)).
    { rewrite power_IZR. apply inside_interval, (I.power_int_correct prec n) in H.
      destruct n; [exact one_ok | exact H | exact (inside_partial _ (is_zero x) _ H)]. }
    destruct a; [| exact rough]. unfold pow_whole. destruct Z.leb; [| exact rough]. rewrite <- H. apply real_whole_power.
  Qed.

  Definition pow_positive i j := I.exp prec (I.mul prec j (I.ln prec i)).

  Definition pow_real a b :=
    if is BigQ.one a then one
    else if is (ratio 1 2) b then Within (I.sqrt prec (interval a))
    else if below zero a then Within (pow_positive (interval a) (interval b))
    else if below zero b then
      if is BigQ.zero a then zero else
      let high := point (I.upper (interval a)) in
      if at_most zero a then if at_most a (Within high) then if below zero (Within high) then
        Within (I.meet (I.upper_extent (interval zero)) (I.lower_extent (pow_positive high (interval b))))
      else unknown else unknown else unknown
    else unknown.

  Lemma pow_real_ok a b x y : encloses a x -> encloses b y -> encloses (pow_real a b) (x ** y).
  Proof.
    intros Ha Hb. unfold pow_real.
    assert (positive : forall i h, inside i h -> 0 < h -> inside (pow_positive i (interval b)) (h ** y))
      by (intros; unfold pow_positive; rewrite law_power; auto).
    compare; [rewrite E, law_power, ln_1, Rmult_0_r, exp_0 by lra; auto |].
    compare; [rewrite E, real_ratio, power_half; apply (I.sqrt_correct prec _ (Xreal x)), inside_interval, Ha |].
    compare; [apply positive; auto |]. compare; [| exact I]. compare; [rewrite E0, law_power_of_zero; auto; lra |].
    do 3 (compare; [| exact I]). apply I.meet_correct.
    - apply (I.upper_extent_correct _ _ _ (inside_interval _ _ zero_ok)). now apply power_nonneg.
    - apply (I.lower_extent_correct _ _ _ (positive _ _ (inside_point _) E2)). destruct E0 as [| <-].
      + unfold power. rewrite !if_true by easy. apply Rle_Rpower_l; lra.
      + rewrite law_power_of_zero by lra. apply power_nonneg. lra.
  Qed.

  Definition pow a b :=
    match b with
    | Exact q =>
        let (n, d) := BigQ.to_Q q in
        if (d =? 1)%positive then pow_whole a n else
        match a with
        | Exact p =>
            if (Zpos d <=? height p)%Z then
              let root := Exact (guess_root d p) in
              if below zero root && is p (pow_whole root (Zpos d)) then pow_whole root n else pow_real a b
            else pow_real a b
        | Within _ => pow_real a b
        end
    | Within _ => pow_real a b
    end.

  Lemma pow_ok a b x y : encloses a x -> encloses b y -> encloses (pow a b) (x ** y).
  Proof.
    intros Ha Hb. pose proof (pow_real_ok _ _ _ _ Ha Hb) as general. destruct b as [q |]; [| easy].
    unfold pow. simpl in Hb. unfold real in Hb. destruct BigQ.to_Q as [n d]. unfold Q2R in Hb. simpl in Hb.
    destruct (Pos.eqb_spec d 1) as [-> | _]; [replace y with (IZR n) by lra; now apply pow_whole_ok |].
    destruct a as [p |]; [| easy]. destruct Z.leb; [| easy]. generalize (guess_root d p). intros r.
    assert (root : encloses (Exact r) (real r)) by reflexivity. pose proof (pow_whole_ok _ _ (Zpos d) root).
    compare; [| easy]. compare; [| easy]. assert (0 < IZR (Zpos d)) by now apply IZR_lt.
    rewrite <- Ha, <- E0, law_power_of_power by lra.
    replace (IZR (Zpos d) * y) with (IZR n) by (rewrite <- Hb; field; lra). now apply pow_whole_ok.
  Qed.

  (** The angle, less a number of whole turns. *)
  Definition reduced_angle i :=
    let turn := I.mul prec (I.fromZ prec 2) (I.pi prec) in
    let turns := guess_floor (I.midpoint (I.add prec (I.div prec i turn) (interval (Exact (ratio 1 2))))) in
    I.sub prec i (I.mul prec (of_bigZ turns) turn).

  Lemma reduced_angle_ok i x : inside i x -> exists y, inside (reduced_angle i) y /\ sin y = sin x /\ cos y = cos x.
  Proof.
    intros H. unfold reduced_angle. generalize (guess_floor (I.midpoint (I.add prec (I.div prec i (I.mul prec (I.fromZ prec 2) (I.pi prec))) (interval (Exact (ratio 1 2)))))).
    intros turns. set (n := BigZ.to_Z turns). exists (x - IZR n * (2 * PI)). split.
    - apply inside_sub, inside_mul, inside_mul; [easy | apply inside_bigZ | apply I.fromZ_correct | apply I.pi_correct].
    - replace (IZR n * (2 * PI)) with (2 * (IZR n * PI)) by ring.
      rewrite sin_minus, cos_minus, sin_2a, cos_2a_sin, (sin_eq_0_1 (IZR n * PI)) by eauto. lra.
  Qed.

  Definition floor_enclosure a :=
    match a with
    | Exact q => Exact (of_Z (floor_of q))
    | Within i =>
        let n := BigQ.Qz (guess_floor (I.lower i)) in
        if at_most (Exact n) a && below a (Exact (BigQ.add_norm n BigQ.one)) then Exact n else Within (I.nearbyint rnd_DN i)
    end.

  Lemma floor_ok a x : encloses a x -> encloses (floor_enclosure a) (floor x).
  Proof.
    intros H. destruct a as [q | i]; [simpl; now rewrite real_of_Z, floor_of_spec, H |]. unfold floor_enclosure.
    generalize (guess_floor (I.lower i)). intros n. destruct andb eqn:E.
    - apply andb_prop in E as [low high]. eapply at_most_ok in low; [| reflexivity | exact H].
      eapply below_ok in high; [| exact H | reflexivity]. rewrite real_add, real_1, real_Qz in *.
      unfold floor. rewrite (Int_part_is (BigZ.to_Z n)) by lra. apply real_Qz.
    - exact (I.nearbyint_correct rnd_DN i (Xreal x) H).
  Qed.

  Fixpoint factorial_from (count : nat) (n : Z) (so_far : enclosure) : enclosure :=
    match count with O => so_far | S rest => factorial_from rest (n + 1) (mul (Exact (of_Z (n + 1))) so_far) end.

  Definition factorial_enclosure a :=
    match a with
    | Exact q =>
        let n := floor_of q in
        if is (of_Z n) a && (0 <=? n)%Z && (n <=? 1000000)%Z then factorial_from (Z.to_nat n) 0 one else unknown
    | Within _ => unknown
    end.

  Lemma factorial_from_ok count : forall n e, (0 <= n)%Z -> encloses e (factorial (IZR n)) ->
    encloses (factorial_from count n e) (factorial (IZR (n + Z.of_nat count))).
  Proof.
    induction count; intros n e Hn He; [now rewrite Z.add_0_r |].
    replace (n + Z.of_nat (S count))%Z with (n + 1 + Z.of_nat count)%Z by lia. apply IHcount; [lia |].
    rewrite plus_IZR, law_next_factorial, <- plus_IZR by auto using whole_number, IZR_le.
    apply mul_ok, He. apply real_of_Z.
  Qed.

  Lemma factorial_ok a x : encloses a x -> encloses (factorial_enclosure a) (factorial x).
  Proof.
    intros H. destruct a as [q |]; [| exact I]. unfold factorial_enclosure. generalize (floor_of q). intros n.
    compare; [| exact I]. destruct (Z.leb_spec 0 n); [| exact I]. destruct Z.leb; [| exact I].
    rewrite E, real_of_Z. replace (IZR n) with (IZR (0 + Z.of_nat (Z.to_nat n))) by (f_equal; lia).
    apply factorial_from_ok; [easy |]. rewrite factorial_IZR. exact one_ok.
  Qed.

  (** Newton's method for w + ln w = ln x, and then a nudge by a few units in the last place. *)
  Definition guess_lambertw (x : F.type) (nudge : Z) : F.type :=
    let (x, unit) := (point x, interval one) in
    let improved w := point (I.midpoint
      (I.mul prec (I.div prec w (I.add prec unit w)) (I.add prec unit (I.ln prec (I.div prec x w))))) in
    let start := I.ln prec (I.add prec unit x) in
    let w := Pos.iter improved (if below (Within x) one then x else point (I.midpoint start)) (Pos.size bits + 4) in
    I.midpoint (I.add prec w (I.mul prec w (point (Specific_ops.Float (BigZ.of_Z nudge) (BigZ.of_Z (10 - Zpos bits)))))).

  Definition lambertw_between a (low high : I.type) :=
    let product w := Within (I.mul prec w (I.exp prec w)) in
    if at_most zero a then if at_most (product low) a then if at_most a (product high) then
      Within (I.meet (I.upper_extent low) (I.lower_extent high))
    else unknown else unknown else unknown.

  Definition lambertw_enclosure a :=
    if is BigQ.zero a then zero else
    lambertw_between a (point (guess_lambertw (I.lower (interval a)) (-1))) (point (guess_lambertw (I.upper (interval a)) 1)).

  Lemma lambertw_ok a x : encloses a x -> encloses (lambertw_enclosure a) (lambertw x).
  Proof.
    intros H. unfold lambertw_enclosure. compare.
    - replace (lambertw x) with 0; [easy |]. apply Rle_antisym; [apply lambertw_above | apply lambertw_below]; lra.
    - generalize (guess_lambertw (I.lower (interval a)) (-1)) (guess_lambertw (I.upper (interval a)) 1). intros low high.
      assert (product : forall w, encloses (Within (I.mul prec (point w) (I.exp prec (point w)))) (value_of w * exp (value_of w)))
        by (intros; apply inside_mul; auto).
      unfold lambertw_between. do 3 (compare; [| exact I]). apply I.meet_correct.
      + now apply (I.upper_extent_correct _ _ _ (inside_point low)), lambertw_above.
      + now apply (I.lower_extent_correct _ _ _ (inside_point high)), lambertw_below.
  Qed.

  Definition unary_enclosure op a :=
    match op with
    | UNeg => neg a
    | UAbs => abs a
    | UExp => if is BigQ.zero a then one else Within (I.exp prec (interval a))
    | ULog => if is BigQ.one a then zero else Within (I.ln prec (interval a))
    | USin => if is BigQ.zero a then zero else Within (I.sin prec (reduced_angle (interval a)))
    | UCos => if is BigQ.zero a then one else Within (I.cos prec (reduced_angle (interval a)))
    | UAtan => if is BigQ.zero a then zero else Within (I.atan prec (interval a))
    | UFloor => floor_enclosure a
    | UFactorial => factorial_enclosure a
    | ULambertW => lambertw_enclosure a
    end.

  Lemma unary_ok op a x : encloses a x -> encloses (unary_enclosure op a) (unary_meaning op x).
  Proof.
    intros H. pose proof (inside_interval _ _ H) as Hi. destruct (reduced_angle_ok _ _ Hi) as (y & Hy & sine & cosine).
    destruct op; cbn [unary_enclosure unary_meaning]; auto using neg_ok, abs_ok, floor_ok, factorial_ok, lambertw_ok.
    all: compare; [now rewrite E, ?exp_0, ?ln_1, ?sin_0, ?cos_0, ?atan_0 |].
    - now apply inside_exp.
    - now apply inside_ln.
    - rewrite <- sine. exact (I.sin_correct prec _ _ Hy).
    - rewrite <- cosine. exact (I.cos_correct prec _ _ Hy).
    - exact (I.atan_correct prec _ _ Hi).
  Qed.

  Definition binary_enclosure op :=
    match op with
    | BAdd => add | BMul => mul | BDiv => div | BPow => pow | BMin => min | BMax => fun a b => neg (min (neg a) (neg b))
    end.

  Lemma binary_ok op a b x y : encloses a x -> encloses b y -> encloses (binary_enclosure op a b) (binary_meaning op x y).
  Proof.
    intros. destruct op; cbn [binary_enclosure binary_meaning]; auto using add_ok, mul_ok, div_ok, pow_ok, min_ok.
    rewrite <- (Ropp_involutive (Rmax x y)), Ropp_Rmax. auto using neg_ok, min_ok.
  Qed.

  (** * Ranges *)

  Definition range a b : option (Z * nat) :=
    match a, b with
    | Exact p, Exact q => let first := (- floor_of (BigQ.opp p))%Z in Some (first, Z.to_nat (floor_of q + 1 - first))
    | _, _ => None
    end.

  Lemma range_ok a b x y first count : encloses a x -> encloses b y -> range a b = Some (first, count) ->
    first = ceiling x /\ count = Z.to_nat (Int_part y + 1 - ceiling x).
  Proof. destruct a, b; try easy. intros <- <- [= <- <-]. now rewrite !floor_of_spec, real_opp. Qed.

  Fixpoint total (f : enclosure -> enclosure) (first : Z) (count : nat) (so_far : enclosure) : enclosure :=
    match count with O => so_far | S rest => total f (first + 1) rest (add so_far (f (Exact (of_Z first)))) end.

  Lemma total_ok f g : (forall a x, encloses a x -> encloses (f a) (g x)) ->
    forall count first so_far s, encloses so_far s -> encloses (total f first count so_far) (s + sum_from first count g).
  Proof.
    intros H. induction count; intros; cbn [total sum_from]; [now rewrite Rplus_0_r |].
    rewrite <- Rplus_assoc. apply IHcount, add_ok, H; [easy | apply real_of_Z].
  Qed.

  Definition both (p : option bool) (q : unit -> option bool) : option bool :=
    match p with
    | Some false => p
    | Some true => q tt
    | None => match q tt with Some false => Some false | _ => None end
    end.

  Fixpoint each (test : enclosure -> option bool) (first : Z) (count : nat) : option bool :=
    match count with
    | O => Some true
    | S rest => both (test (Exact (of_Z first))) (fun _ => each test (first + 1) rest)
    end.

  Lemma each_ok test P : (forall a x, encloses a x -> tells (test a) (P x)) ->
    forall count first, tells (each test first count) (forall n, (first <= n < first + Z.of_nat count)%Z -> P (IZR n)).
  Proof.
    intros H. induction count; intros first; [simpl; lia |]. cbn [each]. unfold both.
    specialize (H (Exact (of_Z first)) _ (real_of_Z first)). specialize (IHcount (first + 1)%Z).
    destruct test as [[] |], each as [[] |]; cbn [tells] in *; try easy;
      try (intros all; first [apply H, all; lia | apply IHcount; intros; apply all; lia]).
    intros n Hn. destruct (Z.eq_dec n first) as [-> |]; [easy | apply IHcount; lia].
  Qed.

  Definition negated (p : option bool) := option_map negb p.

  Definition integrality a : option bool :=
    match floor_enclosure a with
    | Exact n => if is n a then Some true else if below (Exact n) a then Some false else None
    | Within _ => None
    end.

  Lemma integrality_ok a x : encloses a x -> tells (integrality a) (integer x).
  Proof.
    intros H. pose proof (floor_ok _ _ H) as Hn. unfold integrality. destruct floor_enclosure as [n |]; [| easy].
    compare; [simpl; exists (Int_part x); exact (eq_trans E Hn) |]. compare; [| easy].
    intros [m ->]. unfold floor in E. rewrite Int_part_IZR in E. lra.
  Qed.

  Fixpoint enclose (e : expression) (env : list enclosure) : enclosure :=
    match e with
    | Local i => nth i env zero
    | Foreign _ => unknown
    | Integral n => Exact (of_Z n)
    | Fraction n d => Exact (ratio n d)
    | Circle => Within (I.pi prec)
    | Unary op a => unary_enclosure op (enclose a env)
    | Binary op a b => binary_enclosure op (enclose a env) (enclose b env)
    | Choice test a b =>
        match truth test env with
        | Some true => enclose a env
        | Some false => enclose b env
        | None => Within (I.join (interval (enclose a env)) (interval (enclose b env)))
        end
    | Total a b body =>
        match range (enclose a env) (enclose b env) with
        | Some (first, count) => total (fun k => enclose body (k :: env)) first count zero
        | None => unknown
        end
    end
  with truth (p : formula) (env : list enclosure) : option bool :=
    match p with
    | Top => Some true
    | Bottom => Some false
    | Opaque _ => None
    | IsLe a b => let (a, b) := (enclose a env, enclose b env) in
        if at_most a b then Some true else if below b a then Some false else None
    | IsLt a b => let (a, b) := (enclose a env, enclose b env) in
        if below a b then Some true else if at_most b a then Some false else None
    | IsEq a b => let (a, b) := (enclose a env, enclose b env) in
        if at_most a b && at_most b a then Some true else if below a b || below b a then Some false else None
    | IsInteger a => integrality (enclose a env)
    | And p q => both (truth p env) (fun _ => truth q env)
    | Or p q => negated (both (negated (truth p env)) (fun _ => negated (truth q env)))
    | Implies p q => negated (both (truth p env) (fun _ => negated (truth q env)))
    | ForEach a b body =>
        match range (enclose a env) (enclose b env) with
        | Some (first, count) => each (fun k => truth body (k :: env)) first count
        | None => None
        end
    | Sharing a body => truth body (enclose a env :: env)
    end.

  Lemma evaluation_ok foreign opaque :
    (forall e box env, Forall2 encloses box env -> encloses (enclose e box) (meaning foreign opaque e env)) /\
    (forall p box env, Forall2 encloses box env -> tells (truth p box) (is_true_at foreign opaque p env)).
  Proof.
    apply syntax_induction; intros; cbn [enclose truth meaning is_true_at];
      fold (meaning foreign opaque) (is_true_at foreign opaque); try easy.
    all: repeat match goal with
      | IH : forall box env, _ -> _ (_ ?e box) _, given : Forall2 _ ?box _ |- context [_ ?e ?box] => specialize (IH _ _ given)
      end.
    - revert index. induction H; destruct index; simpl; auto using real_0.
    - apply real_of_Z.
    - apply real_ratio.
    - apply I.pi_correct.
    - now apply unary_ok.
    - now apply binary_ok.
    - destruct truth as [[] |]; [now rewrite if_true | now rewrite if_false |].
      apply I.join_correct. unfold choose. destruct decide; [left | right]; now apply inside_interval.
    - destruct range as [[first count] |] eqn:E; [| exact I]. destruct (range_ok _ _ _ _ _ _ H H0 E) as [-> ->].
      rewrite <- Rplus_0_l. apply total_ok; auto.
    - repeat compare; simpl; easy || lra.
    - repeat compare; simpl; easy || lra.
    - repeat compare; simpl; easy || lra.
    - now apply integrality_ok.
    - destruct (truth p) as [[] |], (truth q) as [[] |]; simpl in *; tauto.
    - destruct (truth p) as [[] |], (truth q) as [[] |]; simpl in *; tauto.
    - destruct (truth p) as [[] |], (truth q) as [[] |]; simpl in *; tauto.
    - destruct range as [[first count] |] eqn:E; [| exact I]. destruct (range_ok _ _ _ _ _ _ H H0 E) as [Hf Hc].
      generalize (each_ok (fun k => truth body (k :: box)) (fun k => is_true_at foreign opaque body (k :: env))
        ltac:(intros; apply H1; auto) count first).
      destruct each as [[] |]; [| | easy]; cbn [tells].
      + intros all k Hk. destruct (proj1 Hk) as [n ->]. apply in_range_spec in Hk. apply all. lia.
      + intros fails all. apply fails. intros n Hn. apply all, in_range_spec. lia.
    - auto.
  Qed.

  Definition between (low high : expression) : enclosure :=
    let (a, b) := (enclose low [], enclose high []) in
    if at_most b a then a else Within (I.meet (I.upper_extent (interval a)) (I.lower_extent (interval b))).

  Lemma between_ok low high x : meaning [] [] low [] <= x -> x <= meaning [] [] high [] -> encloses (between low high) x.
  Proof.
    intros Hl Hh. pose proof (proj1 (evaluation_ok [] []) low [] [] (Forall2_nil _)) as Ha.
    pose proof (proj1 (evaluation_ok [] []) high [] [] (Forall2_nil _)) as Hb.
    unfold between. compare; [now replace x with (meaning [] [] low []) by lra |]. apply I.meet_correct.
    - exact (I.upper_extent_correct _ _ _ (inside_interval _ _ Ha) Hl).
    - exact (I.lower_extent_correct _ _ _ (inside_interval _ _ Hb) Hh).
  Qed.
End Evaluation.

(** * The rule *)

Inductive bounds := Bounds (low high : expression).

Definition shown (bits : positive) (limit : Z) (box : list bounds) (goal : formula) : bool :=
  match truth bits limit goal (map (fun '(Bounds low high) => between bits limit low high) box) with
  | Some true => true
  | _ => false
  end.

(** First with short rationals, which is quick; then with rationals as long as the kernel's. *)
Definition evaluates (bits : positive) (box : list bounds) (goal : formula) : bool :=
  if shown (bits + 24) (512 + 4 * Zpos bits) box goal then true else shown (2 * bits + 64) (2 ^ 21) box goal.

(** For all values between the bounds, the conclusion holds of the list of them. *)
Fixpoint throughout (box : list bounds) (conclusion : list R -> Prop) : Prop :=
  match box with
  | [] => conclusion []
  | Bounds low high :: rest =>
      forall x, meaning [] [] low [] <= x -> x <= meaning [] [] high [] -> throughout rest (fun env => conclusion (x :: env))
  end.

Lemma shown_ok bits limit box goal foreign opaque :
  shown bits limit box goal = true -> throughout box (is_true_at foreign opaque goal).
Proof.
  unfold shown. set (enclosures := map _ box). intros H.
  assert (all : forall env, Forall2 encloses enclosures env -> is_true_at foreign opaque goal env).
  { intros env given%(proj2 (evaluation_ok bits limit foreign opaque) goal). now destruct truth as [[] |]. }
  clear H. revert all. generalize (is_true_at foreign opaque goal). subst enclosures.
  induction box as [| [low high] rest IH]; simpl; auto 6 using between_ok.
Qed.

Definition evaluation_step (box : list bounds) (goal : formula) : Prop :=
  forall foreign opaque, throughout box (is_true_at foreign opaque goal).

Theorem evaluation_rule bits box goal : evaluates bits box goal = true -> evaluation_step box goal.
Proof. unfold evaluates, evaluation_step. destruct shown eqn:E; eauto using shown_ok. Qed.

Ltac by_evaluation bits :=
  lazymatch goal with |- evaluation_step ?box ?goal =>
    exact_no_check (evaluation_rule bits box goal ltac:(vm_cast_no_check (eq_refl true)))
  end.
