//! The forms that issuers give to their tokens, in the notation of [`super::form`].

use super::{
    Certainty,
    Certainty::{Likely, Sure},
};

/// One kind of token.
pub struct TokenKind {
    /// The name used in messages: an article, the issuer, and a noun.
    pub name: &'static str,
    pub certainty: Certainty,
    /// Its forms, with spaces between them.
    pub forms: &'static str,
}

/// Declares a form that only secrets have.
const fn sure(name: &'static str, forms: &'static str) -> TokenKind {
    TokenKind { name, certainty: Sure, forms }
}

/// Declares a form that other values can have too, or that names a key which is sometimes meant to be public.
const fn likely(name: &'static str, forms: &'static str) -> TokenKind {
    TokenKind { name, certainty: Likely, forms }
}

pub const AWS_KEY_ID: &str = "an AWS access key";

pub const ISSUED_KINDS: &[TokenKind] = &[
    // Code hosts, CI and developer tools.
    sure("an Aikido token", "AIK_CI_{20+a} AIK_SECRET_{64a}"),
    sure("an Atlassian token", "ATATT3{100+x} ATCTT3{100+x}"),
    sure("a Bitbucket password", "ATBB{32a} BBDC-{40+b}"),
    sure(
        "a Buildkite token",
        "bkua_{40+a} bkaa_{40+w} bkaj_{40+t} bkar_{40+w} bkct_{40+t} bkpt_{40+w} bkpat_{40+w} bkps_{40+w}",
    ),
    sure("a CircleCI token", "CCIPAT_{20-24a}_{40a} CCIPRJ_{20-24a}_{40a}"),
    sure("a Dependency-Track key", "odt_{32a} odt_{8a}_{32a}"),
    sure("a DevCycle key", "dvc_server_{20+w}"),
    sure("an Endor key", "endr+{16w}"),
    sure("a GitHub token", "*ghp_{36+a} *gho_{36+a} *ghu_{36+a} *ghs_{36+a} *ghr_{36+a} *github_pat_{60+w}"),
    sure(
        "a GitLab token",
        "*glpat-{20+t} *gldt-{20+t} *glrt-{20+t} *glptt-{20+t} *gloas-{20+t} glrtr-{20+t} glcbt-{20+t} \
         glft-{20+t} glimt-{20+t} glagent-{20+t} glsoat-{20+t} glffct-{20+t} glwt-{20+t} GR1348941{20w} \
         _gitlab_session=|{32l}",
    ),
    sure("a Harness key", "pat.{22w}.{24a}.{20a} sat.{22w}.{24a}.{20a}"),
    likely("an Infracost key", "ico-{32a}"),
    sure("an Ionic token", "ion_{42a}"),
    likely("a LaunchDarkly key", "api-{36g} sdk-{36g}"),
    sure("a Mergify key", "mergify_application_key_{40+w}"),
    likely("an Octopus key", "API-{26-32u}"),
    sure("a Postman key", "PMAK-{24h}-{34h}"),
    sure("a Pulumi token", "pul-{40h}"),
    sure("a ReadMe key", "rdme_{70l}"),
    sure("a Sonar token", "squ_{40h} sqp_{40h} sqa_{40h}"),
    sure("a Sourcegraph token", "sgp_{40h} sgp_{16h}_{40h} sgp_local_{40h}"),
    sure("a StackHawk key", "hawk.{20w}.{20w}"),
    sure("a Terraform token", "{14a}.atlasv1.{60+x}"),
    sure("a WakaTime key", "waka_{36g}"),
    // Package registries.
    sure("an Artifactory token", "AKCp{68-70a} cmVmdGtu{56a}"),
    sure("a Clojars token", "CLOJARS_{60a}"),
    sure("a Cloudsmith key", "csa_{36a}"),
    sure("a crates.io token", "cio{32a}"),
    sure("a Docker token", "*dckr_pat_{27+w} dckr_oat_{32+w} SWMTKN-1-{50-60l}-{24-30l} SWMKEY-1-{40+b}"),
    sure("an npm token", "npm_{36a}"),
    sure("a NuGet key", "oy2{43l}"),
    sure("a PyPI token", "*pypi-AgE{60+w}"),
    sure("a RubyGems key", "*rubygems_{48h}"),
    likely("a Thunderstore token", "tss_{30-40a}"),
    // Clouds and hosting.
    likely("an Alibaba key", "LTAI{12-21a}"),
    likely(AWS_KEY_ID, "AKIA{16u} ASIA{16u} ABIA{16u} ACCA{16u}"),
    sure("an AWS Bedrock key", "ABSK{109+b} bedrock-api-key-{60+b}"),
    sure("an Azure storage key", "*AccountKey=|{88b}"),
    sure("an Azure key", "SharedAccessKey=|{44b} {52a}JQQJ99{26a}"),
    sure("an Azure client secret", "{3s}{1d}Q~{31-34s}"),
    sure("a Cloudflare key", "v1.0-{24h}-{146h} cfk_{48a} cfut_{48a} cfat_{48a}"),
    sure("a Defined Networking key", "dnkey-{26x}-{52x}"),
    sure("a Deno token", "ddp_{36a} ddo_{36a}"),
    sure("a DigitalOcean token", "*dop_v1_{64h} *doo_v1_{64h} *dor_v1_{64h}"),
    likely("an Exoscale key", "EXO{24h}"),
    sure("a Fly.io token", "fo1_{43w} fm1a_{100+b} fm1r_{100+b} fm2_{100+b}"),
    // Firebase and Maps keys have this form, and are sent to every browser.
    likely("a Google API key", "AIza{35w}"),
    sure("a Google client secret", "*GOCSPX-{28w}"),
    sure("a Google token", "ya29.{50+t} 1//0{90+w} AQ.Ab8RN6{44w}"),
    sure("a Heroku key", "HRKU-{60w} HRKU-{36g}"),
    sure("a Netlify token", "nfp_{36a} nfc_{36a} nfo_{36a} nfu_{36a} nfb_{36a}"),
    // The public name of a token has the same form.
    likely("an OpenShift token", "sha256~{43w}"),
    sure("a Render key", "rnd_{28a}"),
    sure("a RunPod key", "rpa_{46a}"),
    sure("a Scalingo token", "tk-us-{48w}"),
    sure("a Tailscale key", "*tskey-{3-10l}-{8-30a}-{20+a}"),
    sure("an UpCloud token", "ucat_{26a}"),
    sure("a Val Town token", "vtwn_{20+a}"),
    sure("a Vercel token", "vcp_{56w} vci_{56w} vca_{56w} vcr_{56w} vck_{56w} vercel_blob_rw_{16a}_{30a}"),
    likely("a Yandex key", "AQVN{35-38w} YCM{37w} YCN{37w} YCO{37w} YCP{37w}"),
    sure("a Zuplo key", "zpka_{32l}_{8h}"),
    // Databases and data platforms.
    sure("an Aiven password", "AVNS_{19w}"),
    sure("an Airtable token", "pat{14a}.{64h}"),
    likely("a ClickHouse key", "4b1d{38a}"),
    sure("a CockroachDB key", "CCDB1_{22a}_{40a}"),
    sure("a Databricks token", "dapi{32h} dapi{32h}-{1d}"),
    sure("a DataStax token", "AstraCS:{24a}:{64h}"),
    sure("an Elastic key", "essu_{60+x}"),
    sure("a MongoDB secret", "mdb_sa_sk_{40w}"),
    sure("a Neon key", "napi_{64a}"),
    likely("a Neon password", "npg_{12a}"),
    sure("a Pinecone key", "pcsk_{5-6a}_{63a}"),
    sure("a PlanetScale token", "pscale_tkn_{32+t} pscale_oauth_{32+t} pscale_pw_{32+t}"),
    sure("a Prefect key", "pnu_{36a} pnb_{36a}"),
    sure("a Supabase key", "sbp_{40h} sbp_oauth_{40h} sb_secret_{31w}"),
    likely("a Tableau token", "{22b}==:{32a}"),
    sure("a Xata key", "xau_{32+a}"),
    // Keys, vaults and identity.
    sure(
        "a 1Password secret",
        "ops_eyJ{200+x} A3-{6u}-{6u}-{5u}-{5u}-{5u}-{5u} A3-{6u}-{11u}-{5u}-{5u}-{5u}",
    ),
    sure("an age key", "*AGE-SECRET-KEY-1{58u}"),
    sure("an Authress key", "sc_{5-30a}.{4-6a}.acc{11-33w}.{30+x}"),
    sure(
        "a Doppler token",
        "dp.pt.{40-44a} dp.ct.{40-44a} dp.sa.{40-44a} dp.st.{40-44a} dp.st.{2-35w}.{40-44a} dp.scim.{40-44a} \
         dp.audit.{40-44a}",
    ),
    sure("an Intra42 secret", "s-s4t2ud-{64h} s-s4t2af-{64h}"),
    sure("an Onfido token", "api_live.{20+t} api_live_us.{20+t} api_live_ca.{20+t}"),
    sure("a Persona key", "persona_production_{20+w}"),
    sure("an Unkey key", "unkey_{20-32a}"),
    sure("a Vault token", "hvs.{90+w} hvb.{90+w} hvr.{90+w} hvs.{24a}"),
    // Models.
    sure("an Anthropic key", "*sk-ant-{3-12l}-{40+w}"),
    sure("a Cerebras key", "csk-{48l}"),
    sure("a Devin key", "apk_user_{80+b} apk_{80+b} cog_{52l}"),
    sure("an E2B key", "e2b_{40h}"),
    likely("an ElevenLabs key", "sk_{48h}"),
    likely("a Firecrawl key", "fc-{32h}"),
    likely("a Fireworks key", "fw_{22-24a}"),
    sure("a Groq key", "gsk_{52a}"),
    sure("a Hugging Face token", "hf_{34a} api_org_{34a}"),
    sure("a Jina key", "jina_{60w}"),
    sure("a Langfuse key", "sk-lf-{36g}"),
    sure("a LangSmith key", "lsv2_pt_{32h}_{10h} lsv2_sk_{32h}_{10h}"),
    sure("a LlamaCloud key", "llx-{48a}"),
    sure("a MiniMax key", "sk-api-{119w}"),
    sure("an NVIDIA key", "nvapi-{60-70w}"),
    sure("an OpenAI key", "sk-proj-{40+w} sk-svcacct-{40+w} sk-admin-{40+w} sk-{20a}T3BlbkFJ{20a}"),
    sure("an OpenRouter key", "sk-or-v1-{64h}"),
    sure("a Perplexity key", "pplx-{48a}"),
    sure("a Replicate token", "r8_{37a}"),
    sure("a Tavily key", "tvly-{32a} tvly-dev-{32+w} tvly-prod-{32+w}"),
    sure("a Together key", "tgp_v1_{43w}"),
    sure("a Weights & Biases key", "wandb_v1_{77w}"),
    sure("an xAI key", "xai-{80a}"),
    // Monitoring and analytics.
    sure("an Axiom token", "xaat-{36g} xapt-{36g}"),
    sure("a Dynatrace token", "dt0c01.{24a}.{64a} dt0s{2d}.{8-24a}.{64a}"),
    sure("a Grafana token", "*glsa_{32a}_{8h} glc_{32+b} eyJrIjoi{60+b}"),
    likely("a Honeycomb key", "hcaik_{58l} hcxik_{58l}"),
    sure("a Logfire token", "pylf_v1_{2l}_{44a}"),
    sure("a New Relic key", "NRAK-{27a} NRAA-{27h} NRII-{32w} NRIQ-{32w}"),
    sure("a PostHog key", "phx_{41-49a}"),
    sure("a Rootly key", "rootly_{64h}"),
    sure("a Segment token", "sgp_{64a}"),
    sure("a Sentry token", "*sntryu_{64h} sntrya_{64h} sntryi_{64h} *sntrys_eyJ{60+x}"),
    // Mail and messages.
    sure("a Brevo key", "xkeysib-{64h}-{16a} xsmtpsib-{64h}-{16a}"),
    sure(
        "a Discord webhook",
        "discord.com/api/webhooks/{17-20d}/|{60+w} discordapp.com/api/webhooks/{17-20d}/|{60+w}",
    ),
    sure("a Mailchimp key", "{32h}-us{1-2d}"),
    sure("a MailerSend token", "mlsn.{30+a}"),
    likely("a Mailgun key", "key-{32l}"),
    sure("a Matrix token", "syt_{2-64a}_{20a}_{6a}"),
    sure("a OneSignal key", "os_v2_app_{103l} os_v2_org_{103l}"),
    sure("a PubNub key", "sec-c-{48a}"),
    sure("a Resend key", "re_{8a}_{24a}"),
    sure("a SendGrid key", "SG.{22w}.{43w}"),
    sure(
        "a Slack token",
        "*xoxa-{1-20d}-{20+w} *xoxb-{1-20d}-{18+w} xoxc-{1-20d}-{20+w} *xoxe-{1-20d}-{20+w} xoxo-{1-20d}-{20+w} \
         *xoxp-{1-20d}-{20+w} *xoxr-{1-20d}-{20+w} *xoxs-{1-20d}-{20+w} *xapp-{1-20d}-{20+w} xoxd-{100+x}",
    ),
    sure(
        "a Slack webhook",
        "*hooks.slack.com/services/T{1-16u}/B{1-16u}/|{24a} hooks.slack.com/workflows/T{1-16u}/A{1-16u}/{1-24d}/|{24a} \
         hooks.slack.com/triggers/{1-16u}/{1-24d}/|{32h}",
    ),
    sure("a Teams webhook", "/IncomingWebhook/|{32a}"),
    sure("a Telegram token", "{8-10d}:AA{33w} /bot|{8-10d}:{35w}"),
    likely("a Twilio key", "SK{32h}"),
    // Payments, shops and shipping.
    sure("an Asaas key", "aact_prod_{20+x} aact_hmlg_{20+x}"),
    sure("a Braintree token", "access_token$production${16l}${32h}"),
    sure("a Duffel token", "duffel_live_{43x}"),
    likely("a Duffel test token", "duffel_test_{43x}"),
    sure("an EasyPost key", "EZAK{54a}"),
    likely("an EasyPost test key", "EZTK{54a}"),
    sure("a Flutterwave key", "FLWSECK-{32a}-X"),
    likely("a Flutterwave test key", "FLWSECK_TEST-{12-32a}"),
    sure("a Mercado Pago token", "APP_USR-{10-20d}-{6d}-{32h}-{6-12d}"),
    sure("a Mercury token", "mercury_production_{3-6l}_{40-50a}_yrucrem"),
    sure("a Paddle key", "pdl_live_apikey_{26l}_{22a}_{3a}"),
    sure("a Polar token", "polar_at_{40+a} polar_oat_{40+a} polar_pat_{40+a}"),
    sure("a Ramp secret", "ramp_sec_{48a}"),
    sure("a Shippo token", "shippo_live_{40h}"),
    likely("a Shippo test token", "shippo_test_{40h}"),
    sure("a Shopify token", "*shpat_{32h} *shpss_{32h} *shpca_{32h} shppa_{32h}"),
    sure("a Square token", "sq0atp-{22w} sq0csp-{43w}"),
    sure("a Stripe key", "sk_live_{24+a} rk_live_{24+a} sk_prod_{24+a} rk_prod_{24+a}"),
    likely("a Stripe test key", "sk_test_{24+a} rk_test_{24+a}"),
    likely("a Stripe webhook secret", "whsec_{32+b}"),
    sure("a Xendit key", "xnd_production_{40+a}"),
    // Other services.
    sure("an Adafruit key", "aio_{28a}"),
    sure("an Adobe secret", "p8e-{32w}"),
    sure("an Apify token", "apify_api_{34-38a}"),
    likely("a Brave key", "BSA{28w}"),
    sure("a Canva secret", "cnvca{51w}"),
    sure("a ClickUp token", "pk_{6-9d}_{32u}"),
    sure("a Contentful token", "CFPAT-{43w} CFPAT-{64h}"),
    likely("a Dropbox token", "sl.{130+t}"),
    likely("a Facebook token", "EAA{90+a}"),
    sure("a Figma token", "figd_{38-42w}"),
    sure("a Frame.io token", "fio-u-{64x}"),
    sure("a HubSpot token", "pat-na1-{36g} pat-na2-{36g} pat-eu1-{36g}"),
    sure("an Inngest key", "signkey-prod-{64h}"),
    likely("a Lichess token", "lip_{20a}"),
    sure("a Linear key", "*lin_api_{40a} lin_oauth_{64h}"),
    sure("a Mapbox token", "sk.eyJ{20-400w}.{22w}"),
    sure("a MaxMind key", "{6a}_{29a}_mmk"),
    sure("a Notion token", "ntn_{11d}{35a}"),
    likely("a Notion secret", "secret_{43a}"),
    sure("a Pinterest token", "pina_{60+a} pinr_{60+t}"),
    sure("a Salesforce token", "00D{12a}!{80+t}"),
    sure("a Samsara token", "samsara_api_{26-32a}"),
    sure("a SettleMint token", "sm_aat_{16a} sm_pat_{16a} sm_sat_{16a}"),
    sure("a Trigger.dev key", "tr_prod_{20a} tr_pat_{40l}"),
    sure("a Typeform token", "tfp_{40-60w}"),
    sure("a Ubidots token", "BBFF-{30a} BBUS-{30a}"),
    sure("a Zoho token", "1000.{32h}.{32h}"),
];

/// Forms that belong to no one issuer.
pub const COMMON_KINDS: &[TokenKind] = &[
    likely("a signed web token", "{10-2000w}.eyJ{10+w}.|{20+w}"),
    likely("a secret key", "sk-{32+a}"),
    likely(
        "a password's hash",
        "$2a${2d}${53c} $2b${2d}${53c} $2y${2d}${53c} $1${1-8c}${22c} $apr1${1-8c}${22c} $5${1-16c}${43c} $6${1-16c}${86c}",
    ),
];
