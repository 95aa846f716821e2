//! Anthropic's `GET /v1/models`.

use std::time::Duration;

use anyhow::{Context, bail};
use hometabs_proto::worker::{Credential, Model};
use serde_json::Value;

use super::{EFFORTS, model_id};
use crate::settings::Settings;

/// Someone is waiting for the answer, and a stale list will do.
const LIMIT: Duration = Duration::from_secs(4);
const MAX_PAGES: usize = 20;

pub async fn fetch(settings: &Settings) -> anyhow::Result<Vec<Model>> {
    tokio::time::timeout(LIMIT, all_pages(settings)).await.context("no answer in time")?
}

async fn all_pages(settings: &Settings) -> anyhow::Result<Vec<Model>> {
    // A redirect would carry the credential elsewhere.
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let client = settings.client_for(&settings.anthropic_base().parse()?, client)?;
    let (mut models, mut after) = (Vec::new(), None);
    for _ in 0..MAX_PAGES {
        let request = client
            .get(format!("{}/v1/models", settings.anthropic_base()))
            .query(&[("limit", Some("1000")), ("after_id", after.as_deref())])
            .header("anthropic-version", "2023-06-01");
        let request = match &settings.credential {
            Credential::ApiKey(key) => request.header("x-api-key", &key.0),
            Credential::OauthToken(token) => request.bearer_auth(&token.0).header("anthropic-beta", "oauth-2025-04-20"),
            Credential::LocalLogin(_) => bail!("with the local login, the CLI gives the list"),
        };
        let page: Value = request.send().await?.error_for_status()?.json().await?;
        models.extend(page["data"].as_array().context("the answer holds no list")?.iter().filter_map(model));
        if page["has_more"] != true {
            return Ok(models);
        }
        after = page["last_id"].as_str().map(str::to_owned);
    }
    bail!("the list has over {MAX_PAGES} pages")
}

fn model(entry: &Value) -> Option<Model> {
    let id = model_id(entry["id"].as_str()?)?;
    let effort = &entry["capabilities"]["effort"];
    let supported =
        EFFORTS.into_iter().filter(|level| effort["supported"] != false && effort[level]["supported"] == true);
    Some(Model {
        name: entry["display_name"].as_str().unwrap_or(&id).to_owned(),
        efforts: effort.is_object().then(|| supported.map(str::to_owned).collect()),
        id,
    })
}
