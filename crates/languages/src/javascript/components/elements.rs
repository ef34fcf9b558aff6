//! The elements of the platform, which a tag never calls.

const VOID: &str = "area base br col embed hr img input link meta param source track wbr";

const HTML: &str = "a abbr address article aside audio b bdi bdo blockquote body button canvas caption center cite \
    code colgroup data datalist dd del details dfn dialog div dl dt em fieldset figcaption figure font footer form \
    h1 h2 h3 h4 h5 h6 head header hgroup html i iframe ins kbd label legend li main map mark menu meter nav noscript \
    object ol optgroup option output p picture pre progress q rp rt ruby s samp script search section select slot \
    small span strong style sub summary sup table tbody td template textarea tfoot th thead time title tr u ul var \
    video";

/// Besides the filter primitives.
const SVG: &str = "animate animateMotion animateTransform circle clipPath defs desc ellipse filter foreignObject g \
    image line linearGradient marker mask metadata mpath path pattern polygon polyline radialGradient rect set stop \
    svg switch symbol text textPath tspan use view";

const MATHML: &str = "annotation math mfrac mi mn mo mover mroot mrow ms mspace msqrt msub msubsup msup mtable mtd \
    mtext mtr munder munderover semantics";

pub(super) fn is_void(tag: &str) -> bool {
    VOID.split(' ').any(|it| it == tag)
}

pub(super) fn is_native(tag: &str) -> bool {
    let is_primitive = tag
        .strip_prefix("fe")
        .is_some_and(|it| it.starts_with(char::is_uppercase));
    let mut all = [HTML, VOID, SVG, MATHML]
        .into_iter()
        .flat_map(|it| it.split(' '));
    is_primitive || all.any(|it| it == tag)
}
