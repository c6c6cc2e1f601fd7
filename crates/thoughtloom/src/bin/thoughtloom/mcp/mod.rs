//! `thoughtloom mcp`.

mod arguments;
mod roots;
mod tools;

use std::path::PathBuf;

use clap::Args;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use thoughtloom::Error;

use self::arguments::as_arguments;
use self::roots::Roots;
use self::tools::Tools;
use crate::model_args::{MODEL_HELP, ModelArgs};
use crate::process::{block_on, interruption};

/// Offer asking and the exact graph solvers as MCP tools, over standard input and output
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom mcp --root ~/networks
  thoughtloom mcp --model ollama/qwen3 --strategy auto --max-calls 20")]
pub struct Mcp {
    /// A folder whose files the tools may read; may be repeated [default: none]
    #[arg(long, value_name = "FOLDER")]
    root: Vec<PathBuf>,

    /// The strategy of a question that names none [default: the configured one, or else auto]
    #[arg(short, long, env = "THOUGHTLOOM_STRATEGY")]
    strategy: Option<String>,

    #[arg(short, long, env = "THOUGHTLOOM_MODEL", help = MODEL_HELP, help_heading = "Model")]
    model: Option<String>,

    #[command(flatten)]
    calling: ModelArgs,
}

impl Mcp {
    pub fn run(self) -> Result<(), Error> {
        let loom = self.calling.builder(self.model.as_deref(), true)?.build_lazily()?;
        let strategy = loom.strategy(&self.strategy.or(loom.configured_strategy()).unwrap_or("auto".into()))?;
        let tools = Tools { loom, strategy, roots: Roots::new(&self.root)?, timeout: self.calling.timeout };
        let serving = async {
            let service = tools.serve(rmcp::transport::stdio()).await.map_err(Error::system)?;
            service.waiting().await.map(drop).map_err(Error::system)
        };
        block_on(async {
            tokio::select! {
                served = serving => served,
                () = interruption() => Ok(()),
            }
        })
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("thoughtloom", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.roots.describe())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.definitions()))
    }

    /// A tool's failure is a result, so that the client's model can read it and try again.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let called = tokio::select! {
            called = self.call(&request.name, request.arguments.unwrap_or_default().into()) => called,
            () = context.ct.cancelled() => return Err(ErrorData::internal_error("cancelled", None)),
        };
        let result = match called {
            Some(Ok(result)) => result,
            Some(Err(error)) => CallToolResult::error(vec![ContentBlock::text(as_arguments(&error.to_string()))]),
            None => return Err(ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None)),
        };
        Ok(result.into())
    }
}
