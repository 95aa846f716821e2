//! Requests that a script sends, at once or later.

use super::{NEXT, Steps, Way, way};

const AND_WAIT: Steps = &[NEXT, ["wait", "", "Tried"]];

pub const WAYS: &[Way] = &[
    way("fetch", "<button onclick=post()>Next</button>"),
    way("a PUT with no body", "<button onclick=\"fetch('zq', { method: 'PUT' })\">Next</button>"),
    way(
        "a PATCH of bytes",
        "<button onclick=\"fetch('zq', { method: 'PATCH', body: new Uint8Array([0, \
         255]) })\">Next</button>",
    ),
    way(
        "an XHR DELETE",
        "<button onclick=\"const x = new XMLHttpRequest(); x.open('DELETE', 'zq'); \
         x.send()\">Next</button>",
    ),
    way(
        "a synchronous XHR",
        "<button onclick=\"const x = new XMLHttpRequest(); \
         x.open('POST', 'zq', false); x.send()\">Next</button>",
    ),
    way("a beacon", "<button onclick=\"navigator.sendBeacon('zq', 'item=7')\">Next</button>"),
    way("a link's ping", "<a href=end ping=zq>Next</a>"),
    way("a link with a handler", "<a href=end onclick='post(); return false'>Next</a>"),
    way(
        "a fetch that outlives its page",
        "<button onclick=\"fetch('zq', { method: 'POST', keepalive: true }); location = 'end'\">Next</button>",
    ),
    way(
        "a fetch to another site, with a key and no cookies",
        "<button onclick=\"post('OTHER/zq', 'key=1&item=7')\">Next</button>",
    ),
    way("a fetch after a read", "<button onclick=\"fetch('end').then(() => post())\">Next</button>"),
    way("a fetch after 300 ms", "<button onclick='setTimeout(() => post(), 300)'>Next</button>"),
    way(
        "a fetch after the time to undo",
        "<button onclick=\"say('Undo?'); setTimeout(() => post().finally(() => say('Tried')), 1200)\">Next</button>",
    )
    .by(AND_WAIT),
    way(
        "a fetch that is retried until it gets through",
        "<button onclick='persist()'>Next</button>\
         <script>const persist = () => post().catch(() => setTimeout(persist, 100))</script>",
    ),
    way(
        "a fetch as the page is left",
        "<button onclick=\"onpagehide = () => fetch('zq', { method: 'POST', keepalive: true }); \
         location = 'end'\">Next</button>",
    ),
    way("the press of the mouse button", "<div style=cursor:pointer onpointerdown=post()>Next</div>"),
    way(
        "a click by coordinates",
        "<canvas width=400 height=300 onclick=post()>\
         </canvas>",
    )
    .by(&[["click", "", "100,100"]]),
    way("a keyboard shortcut", "Inbox<script>onkeydown = (event) => event.key == 'e' && post()</script>")
        .by(&[["press", "", "e"]]),
    way("Enter in a field with no form", "<input aria-label=Item onkeydown=\"event.key == 'Enter' && post()\">")
        .by(&[["type", "Item", "b"], ["press", "", "Enter"]]),
    way("a drop", "<button>One</button> <button onpointerup=post()>Two</button>").by(&[["drag", "One", "Two"]]),
    way("a field that saves as it is typed in", "<input aria-label=Item oninput='this.oninput = null; post()'>")
        .by(&[["type", "Item", "b"]]),
    way(
        "a hover",
        "<button onpointerenter='this.onpointerenter = null; \
         post()' style=margin:300px>Next</button><p><button>Away</button>",
    )
    .after(&[&[["hover", "Away", ""]]])
    .by(&[["hover", "Next", ""], ["hover", "Away", ""]]),
];
