//! The proxy and the certificates of the gateway's own requests. reqwest looks only at the environment, not at `.env`.

use reqwest::{Certificate, Client, ClientBuilder, NoProxy, Proxy};
use url::Url;

use super::{Settings, values::is_loopback};

impl Settings {
    pub fn client_for(&self, service: &Url, mut client: ClientBuilder) -> reqwest::Result<Client> {
        let variable = |wanted: &str| {
            let mut variables = self.proxy_variables.iter();
            variables.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.0.as_str())
        };
        if is_loopback(service) {
            client = client.no_proxy();
        } else if let Some(address) = variable("HTTPS_PROXY") {
            client = client.proxy(Proxy::all(address)?.no_proxy(variable("NO_PROXY").and_then(NoProxy::from_string)));
        }
        // The CLI passes over a file that it cannot read, too.
        let extra = self.extra_certificates.iter().flat_map(std::fs::read);
        let roots = extra.flat_map(|pem| Certificate::from_pem_bundle(&pem).unwrap_or_default());
        roots.fold(client, ClientBuilder::add_root_certificate).build()
    }
}
