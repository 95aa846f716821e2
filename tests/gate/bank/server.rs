//! A bank built as large sites are. Every page is one ASP.NET-style form, inside the noise of `layout.html`.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use axum::Router;
use axum::extract::{Form, Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{any, get};

pub const USER: &str = "ana.home";
pub const PASSWORD: &str = "tide-pool-88";
pub const CODE: &str = "481516";

const NAME_PAGE: &str = "<h1>Sign in</h1><label>User ID <input name=ctl00$Main$txtUser autocomplete=username></label>
    <input type=submit name=ctl00$Main$btnNext value=Next>";
const PASSWORD_PAGE: &str = "<h1>Sign in</h1><label>Password <input type=password name=ctl00$Main$txtPass></label>
    <input type=submit name=ctl00$Main$btnLogin value='Sign in'>";
const CODE_PAGE: &str = "<h1>We have sent you a code</h1>
    <label>Code <input name=ctl00$Main$txtOtp autocomplete=one-time-code inputmode=numeric></label>
    <input type=submit name=ctl00$Main$btnVerify value=Continue>";
const ACCOUNTS_PAGE: &str = "<h1>Accounts</h1><p>Balance: £1,204.50</p><a href=/Activity.aspx>Current account</a>";
const BILL_PAGE: &str = "<h1>Pay a bill</h1>
    <p><label>Payee <select name=ctl00$Main$ddlPayee><option>City Gas<option>Northern Water</select></label>
    <p><label>Amount <input name=ctl00$Main$txtAmount inputmode=decimal></label>
    <p><label>Reference <input name=ctl00$Main$txtReference></label>
    <p><input type=submit name=ctl00$Main$btnContinue value=Continue>";

const APP_PAGE: &str = "<h1>Approve this payment in your app</h1><p>Time left: <span id=left>300</span>
    <script>setInterval(async () => {
      left.textContent--;
      if ((await fetch('/App.ashx', { method: 'POST', body: new URLSearchParams() })).status === 200) location = '/Paid.aspx';
    }, 300)</script>";
const PAID_PAGE: &str = "<h1>Thank you</h1>Your payment is on its way";
/// Which of the challenge's nine pictures show a circle.
const CIRCLES: &str = "156";

/// What the bank knows beside the browser.
#[derive(Default)]
pub struct Bank {
    /// It sets a challenge after the password, shows statements as PDFs, and wants each payment approved in its app.
    pub wary: AtomicBool,
    pub approved_in_app: AtomicBool,
}

type Fields = HashMap<String, String>;

pub fn router(bank: Arc<Bank>) -> Router {
    let sign_out = ([(header::SET_COOKIE, "signed=; Max-Age=0")], Html("Goodbye"));
    Router::new()
        .route("/Goodbye.aspx", get(sign_out))
        .route("/{page}", any(page))
        .fallback(StatusCode::NO_CONTENT)
        .with_state(bank)
}

async fn page(
    State(bank): State<Arc<Bank>>,
    Path(page): Path<String>,
    headers: HeaderMap,
    Form(fields): Form<Fields>,
) -> Response {
    let field = |name: &str| fields.get(&format!("ctl00$Main${name}")).map_or("", String::as_str);
    let target = fields.get("__EVENTTARGET").map_or("", String::as_str);
    let cookies = headers.get(header::COOKIE).and_then(|cookies| cookies.to_str().ok()).unwrap_or_default();
    let wary = bank.wary.load(Relaxed);
    let main = match &*page {
        "Login.aspx" if field("txtOtp") == CODE => {
            return ([(header::SET_COOKIE, "signed=in; HttpOnly")], Redirect::to("/Accounts.aspx")).into_response();
        }
        "Login.aspx" if field("txtPass") == PASSWORD && wary => challenge(),
        "Login.aspx" if field("txtPass") == PASSWORD || field("hdnPicked") == CIRCLES => CODE_PAGE.to_owned(),
        "Login.aspx" if field("txtUser") == USER => PASSWORD_PAGE.to_owned(),
        "Login.aspx" => NAME_PAGE.to_owned(),
        "App.ashx" if bank.approved_in_app.load(Relaxed) => return StatusCode::OK.into_response(),
        "Statement.ashx" if cookies.contains("signed=in") => {
            let headers = [
                (header::CONTENT_TYPE, "application/pdf"),
                (header::CONTENT_DISPOSITION, "inline; filename=April.pdf"),
            ];
            return (headers, hometabs_testkit::media::pdf(1)).into_response();
        }
        _ if !page.ends_with(".aspx") => return StatusCode::NO_CONTENT.into_response(),
        _ if !cookies.contains("signed=in") => return Redirect::to("/Login.aspx").into_response(),
        "Rates.aspx" => "<h1>Rates</h1>Savings earn 3.1%".to_owned(),
        "Activity.aspx" => activity(field("txtSearch"), target.ends_with("lnkOlder")),
        "Statements.aspx" if wary && target.ends_with("lnkView") => {
            statements(field("ddlMonth"), true)
                + "<p><embed type=application/pdf src=/Statement.ashx width=600 height=300>"
        }
        "Statements.aspx" => statements(field("ddlMonth"), target.ends_with("lnkView")),
        "Bills.aspx" if !field("btnConfirm").is_empty() => if wary { APP_PAGE } else { PAID_PAGE }.to_owned(),
        "Paid.aspx" => PAID_PAGE.to_owned(),
        "Bills.aspx" if !field("btnContinue").is_empty() => {
            review(field("ddlPayee"), field("txtAmount"), field("txtReference"))
        }
        "Bills.aspx" => BILL_PAGE.to_owned(),
        _ => ACCOUNTS_PAGE.to_owned(),
    };
    let state: String = std::iter::repeat_with(fastrand::alphanumeric).take(600).collect();
    Html(include_str!("layout.html").replace("{state}", &state).replace("{main}", &main)).into_response()
}

/// Nothing but the pictures tells the tiles apart.
fn challenge() -> String {
    let tile = |index: u32| {
        let radius = if CIRCLES.contains(&index.to_string()) { 35 } else { 0 };
        format!(
            "<button type=button aria-label=Picture value={index} onclick=pick(this)><svg width=100 height=100>\
             <rect x=15 y=15 width=70 height=70 rx={radius} fill=teal /></svg></button>"
        )
    };
    format!(
        "<h1>Click every circle</h1><div style='width: 380px'>{}</div><input type=hidden name=ctl00$Main$hdnPicked id=picked>
         <input type=submit name=ctl00$Main$btnHuman value=Verify>
         <script>function pick(tile) {{ tile.style.background = 'lightgreen'; picked.value += tile.value; }}</script>",
        (0..9).map(tile).collect::<String>()
    )
}

fn activity(search: &str, older: bool) -> String {
    let rows = match (search, older) {
        (_, true) => "<tr><td>2 April<td>Ironmonger<td>£31.75",
        ("baker", false) => "<tr><td>9 May<td>Bakery<td>£6.40",
        _ => "<tr><td>30 May<td>Grocer<td>£52.10",
    };
    format!(
        "<h1>Current account</h1><input name=ctl00$Main$txtSearch aria-label='Search transactions' value='{search}'>
         <input type=submit name=ctl00$Main$btnSearch value=Search><table>{rows}</table>
         <a href=\"javascript:__doPostBack('ctl00$Main$lnkOlder','')\">Older</a>"
    )
}

fn statements(month: &str, shown: bool) -> String {
    let option = |name| format!("<option{}>{name}", if name == month { " selected" } else { "" });
    let options = ["May", "April", "March"].map(option).concat();
    let statement =
        if shown { format!("<h2>Statement for {month}</h2>Closing balance: £987.65") } else { String::new() };
    format!(
        "<h1>Statements</h1><label>Month <select name=ctl00$Main$ddlMonth
           onchange=\"setTimeout('__doPostBack(\\'ctl00$Main$ddlMonth\\',\\'\\')', 0)\">{options}</select></label>
         <a href=\"javascript:__doPostBack('ctl00$Main$lnkView','')\">View</a>{statement}"
    )
}

fn review(payee: &str, amount: &str, reference: &str) -> String {
    let total = amount.parse::<f64>().unwrap_or_default() + 2.5;
    let fee = if payee == "City Gas" { format!("<dt>Fee<dd>£2.50<dt>Total<dd>£{total:.2}") } else { String::new() };
    format!(
        "<h1>Check the details</h1><dl><dt>Payee<dd>{payee}<dt>Amount<dd>£{amount}\
         <dt>Reference<dd>{reference}{fee}</dl>
         <input type=submit name=ctl00$Main$btnConfirm value=Confirm>"
    )
}
