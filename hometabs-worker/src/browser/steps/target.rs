//! Resolves what a step names to a live element, the facts about it and the point at which input reaches it.

use hometabs_proto::chrome::Point;

use super::step::Spot;
use crate::{
    browser::{
        backend::unexpected,
        failure::Failure,
        page::{Aim, Call, Element, Facts, Purpose, Scope},
        session::Session,
        views::{
            refs::{self, Place, Target},
            render::quoted,
            view::{Query, Tree},
        },
    },
    gate::scene::Scene,
};

const MAX_FRAME_DEPTH: usize = 10;
const CANDIDATES_SHOWN: usize = 8;

pub struct Resolved {
    pub target: Target,
    pub facts: Facts,
    /// In the tab's window. The origin when no pointer is involved.
    pub point: Point,
    pub scene: Scene,
    /// Whether the scene's layout is in the pixels of the tab's window.
    pub placed: bool,
    found: Found,
}

#[derive(Clone, Copy)]
enum Found {
    Aimed(Purpose, Option<Point>),
    Picked(Option<Point>),
}

impl Resolved {
    /// `inner` is the point in the element's own document, and `outer` the same in the window.
    fn new(target: Target, aim: Aim, outer: Option<Point>, found: Found) -> Self {
        let Aim { facts, mut scene, point: inner } = aim;
        let in_frame = !target.place.frames.is_empty();
        let shift = outer.zip(inner).filter(|_| in_frame).map(|(outer, inner)| (outer.x - inner.x, outer.y - inner.y));
        if let Some(shift) = shift {
            scene.layout.shift(shift);
        }
        Self { target, facts, point: outer.unwrap_or(ORIGIN), scene, placed: !in_frame || shift.is_some(), found }
    }
}

impl Session {
    /// By ref, or by a name that exactly one control has; `name@2` is the second of several. Its tab becomes the current one. A search box and its button
    /// often share a name, and `field` says which kind the step is for.
    pub async fn target(&mut self, given: &str, field: bool) -> Result<Target, Failure> {
        let Some(number) = refs::parse(given) else { return self.target_named(given, field).await };
        let target = self.refs.get(number).cloned().ok_or_else(|| Failure::Stale { label: format!("e{number}") })?;
        let tab = &target.place.tab;
        if self.current.as_ref() != Some(tab) && self.tabs().iter().any(|open| open.id == *tab) {
            self.current = Some(tab.clone());
            self.notes.push(format!("You are now in tab {}.", self.tab_name(tab)));
        }
        Ok(target)
    }

    async fn target_named(&mut self, given: &str, field: bool) -> Result<Target, Failure> {
        let counted =
            given.rsplit_once('@').and_then(|(name, nth)| Some((name, nth.parse::<usize>().ok()?.checked_sub(1)?)));
        let name = counted.map_or(given, |(name, _)| name);
        let tree = self.read(self.top()?, Query { scope: Scope::Named, text: name, page: 1 }).await?;
        let mut found = Vec::new();
        self.collect(&tree, &mut found);
        if found.iter().any(|(is_field, _)| *is_field == field) {
            found.retain(|(is_field, _)| *is_field == field);
        }
        if let Some((_, index)) = counted {
            found = found.into_iter().skip(index).take(1).collect();
        }
        let label = quoted(given);
        if found.len() > 1 {
            let labels: String =
                found.iter().take(CANDIDATES_SHOWN).map(|(_, target)| format!("\n  {}", target.label)).collect();
            return Err(format!(
                "Several controls are named {label}. Use a ref; look with find shows their context:{labels}"
            )
            .into());
        }
        found.pop().map(|(_, target)| target).ok_or_else(|| Failure::Refused {
            label,
            reason: "is neither a ref nor a control's exact name. Use look with find".to_owned(),
        })
    }

    fn collect(&mut self, tree: &Tree, found: &mut Vec<(bool, Target)>) {
        for control in
            tree.told.outcome.blocks.iter().flat_map(|block| block.controls()).filter(|control| !control.is_frame())
        {
            let number = self.refs.number(&tree.place, &tree.told.document, control);
            found.extend(self.refs.get(number).map(|target| (control.is_field(), target.clone())));
        }
        tree.inner().for_each(|inner| self.collect(inner, found));
    }

    pub async fn resolve(&mut self, given: &str, purpose: Purpose, offset: Option<Point>) -> Result<Resolved, Failure> {
        let attempt = async |session: &mut Self| {
            let target = session.target(given, !matches!(purpose, Purpose::Click | Purpose::Hover)).await?;
            session.aim(target, purpose, offset).await
        };
        let resolved = attempt(self).await;
        // What was just typed may be about to show or enable it. A control that has changed is not tried again, since
        // a second try counts as the model's own confirmation.
        let may_yet_work =
            matches!(&resolved, Err(Failure::Refused { reason, .. }) if !reason.starts_with("has changed"));
        match self.unsettled.take_if(|_| may_yet_work) {
            Some(place) => {
                self.settle(&place).await?;
                attempt(self).await
            }
            None => resolved,
        }
    }

    pub async fn resolve_spot(&mut self, spot: &Spot, purpose: Purpose) -> Result<Resolved, Failure> {
        match spot {
            Spot::On { target, offset } => self.resolve(target, purpose, *offset).await,
            Spot::At(point) => self.pick(Some(*point)).await,
        }
    }

    /// Finds it once more, in the same way.
    pub async fn resolve_again(&mut self, resolved: &Resolved) -> Result<Resolved, Failure> {
        match resolved.found {
            Found::Aimed(purpose, offset) => self.aim(resolved.target.clone(), purpose, offset).await,
            Found::Picked(point) => self.pick(point).await,
        }
    }

    pub async fn aim(&mut self, target: Target, purpose: Purpose, offset: Option<Point>) -> Result<Resolved, Failure> {
        let aim: Aim = self.ask_of(&target, Call::Aim { purpose, offset, seen: target.mark }).await?;
        let mut point = aim.point;
        let mut frames = target.place.frames.clone();
        while let (Some(element), Some(inner)) = (frames.pop(), point) {
            let place = Place { tab: target.place.tab.clone(), frames: frames.clone() };
            let frame = Target { place, element, label: target.label.clone(), mark: None };
            point = Some(self.ask_of(&frame, Call::Outward { point: inner }).await?);
        }
        Ok(Resolved::new(target, aim, point, Found::Aimed(purpose, offset)))
    }

    /// Whatever is at a point of the window, or has the focus, in whichever frame that is.
    pub async fn pick(&mut self, point: Option<Point>) -> Result<Resolved, Failure> {
        let (mut place, mut inner) = (self.top()?, point);
        let mut outer: Option<Resolved> = None;
        for _ in 0..MAX_FRAME_DEPTH {
            let told = match (self.ask::<Aim>(&place, Call::Pick { point: inner }).await, outer) {
                // A frame that cannot be read, such as a password manager's menu, can still be clicked.
                (Err(Failure::Browser(_)), Some(frame)) => return Ok(frame),
                (told, _) => told?,
            };
            let (facts, next) = (&told.outcome.facts, told.outcome.point);
            let element = Element { document: told.document, id: facts.control.id };
            let label = format!("{} {}", facts.control.role, quoted(&facts.control.name));
            let target = Target { place: place.clone(), element: element.clone(), label, mark: None };
            let mut aim = told.outcome;
            aim.point = inner;
            let resolved = Resolved::new(target, aim, point, Found::Picked(point));
            if !resolved.facts.control.is_frame() {
                return Ok(resolved);
            }
            (place, inner, outer) = (place.inside(element), next, Some(resolved));
        }
        Err(unexpected().into())
    }
}

const ORIGIN: Point = Point { x: 0.0, y: 0.0 };
