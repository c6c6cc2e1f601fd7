//! Each provider's own calls of tools, and its log-probabilities.

mod common;

use serde_json::{Value, json};
use thoughtloom_core::{AnyTool, Question, Tool, ToolDefinition, ToolError, Trace};
use thoughtloom_strategies::built_in;
use thoughtloom_testkit::{Response, Server};

struct Stock;

impl Tool for Stock {
    fn definition(&self) -> ToolDefinition {
        ToolDefinition::new("stock", "Counts.", json!({"type": "object", "properties": {"item": {"type": "string"}}}))
    }

    async fn call(&self, arguments: Value, _: &Question) -> Result<String, ToolError> {
        if arguments["item"] == "lamp" { Ok("12".into()) } else { Err(ToolError::new("unknown")) }
    }
}

async fn solve(model: &str, spec: &str, server: &Server) -> Trace {
    let mut run = common::run(model, server);
    run.tools.own.push(AnyTool::new(Stock));
    run.solve(&built_in().build(&spec.parse().unwrap()).unwrap(), &"How many lamps?".into()).await
}

/// The tools that were offered, and the turns that the second request adds to the first.
async fn exchange(model: &str, replies: [Value; 2]) -> (Value, Vec<Value>) {
    let server = Server::in_turn(replies.map(|body| Response::json(200, &body)));
    assert_eq!(solve(model, "react", &server).await.answer, Some("12".into()));
    let [first, second] = [0, 1].map(|at| server.received()[at].body.clone());
    let turns = |body: &Value| body["messages"].as_array().unwrap().clone();
    (first["tools"].clone(), turns(&second)[turns(&first).len()..].to_vec())
}

#[tokio::test]
async fn openais_form_sends_signatures_and_thinking_back() {
    let call =
        |id, arguments| json!({"id": id, "type": "function", "function": {"name": "stock", "arguments": arguments}});
    let mut signed = call("a", r#"{"item":"lamp"}"#);
    signed["extra_content"] = json!({"google": {"thought_signature": "abc"}});
    let asking = json!({"role": "assistant", "content": "", "reasoning_content": "Hm.", "tool_calls": [signed, call("b", "{}")]});
    let reply = |message| json!({"choices": [{"message": message, "finish_reason": "stop"}]});
    let (tools, turns) =
        exchange("openai/m", [reply(asking.clone()), reply(json!({"content": "Final answer: 12"}))]).await;
    assert_eq!(tools, json!([{"type": "function", "function": Stock.definition()}]));
    let result = |id, content| json!({"role": "tool", "tool_call_id": id, "content": content});
    assert_eq!(turns, [asking, result("a", "12"), result("b", "Error: unknown")]);
}

#[tokio::test]
async fn anthropic_gets_its_blocks_back_unchanged() {
    let content = json!([
        {"type": "thinking", "thinking": "Hm.", "signature": "abc"},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "a", "name": "stock", "input": {"item": "lamp"}},
    ]);
    let answer = json!({"content": [{"type": "text", "text": "Final answer: 12"}]});
    let (tools, turns) =
        exchange("anthropic/m", [json!({"content": content, "stop_reason": "tool_use"}), answer]).await;
    assert_eq!(tools[0]["input_schema"], Stock.definition().parameters);
    let result = json!([{"type": "tool_result", "tool_use_id": "a", "content": "12", "is_error": false}]);
    assert_eq!(turns, [json!({"role": "assistant", "content": content}), json!({"role": "user", "content": result})]);
}

#[tokio::test]
async fn ollamas_arguments_are_an_object() {
    let asking = json!({"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "stock", "arguments": {"item": "lamp"}}}]});
    let (_, turns) =
        exchange("ollama/m", [json!({"message": asking}), json!({"message": {"content": "Final answer: 12"}})]).await;
    assert_eq!(turns, [asking, json!({"role": "tool", "tool_name": "stock", "content": "12"})]);
}

#[tokio::test]
async fn a_call_that_comes_in_pieces_is_joined() {
    let piece = |call: Value| format!("data: {}\n\n", json!({"choices": [{"delta": {"tool_calls": [call]}}]}));
    let events = piece(json!({"index": 0, "id": "a", "function": {"name": "stock", "arguments": "{\"item\": "}}))
        + &piece(json!({"index": 0, "function": {"arguments": "\"lamp\"}"}}))
        + "data: [DONE]\n\n";
    let server = Server::in_turn([Response::new(200, events), Response::completion("12")]);
    assert_eq!(solve("openai/m", "react", &server).await.tool_calls[0].output.as_deref(), Some("12"));
}

#[tokio::test]
async fn a_server_that_takes_no_tools_chooses_them_in_json() {
    let server = Server::in_turn([
        Response::error(400, "", "this model does not support tools"),
        Response::completion(r#"{"thought": "", "tool": "stock", "arguments": {"item": "lamp"}}"#),
        Response::completion(r#"{"thought": "", "tool": "none"}"#),
        Response::completion("Final answer: 12"),
    ]);
    let trace = solve("openai/m", "react", &server).await;
    assert!(trace.answer == Some("12".into()) && trace.notes.concat().contains("takes no tools"), "{trace:#?}");
    assert!(server.received()[1..].iter().all(|request| request.body.get("tools").is_none()));
}

#[tokio::test]
async fn log_probabilities_weigh_a_vote_and_a_refusal_of_them_is_noted() {
    let spec = "self-consistency:samples=2,weights=confidence";
    let server = Server::start(|request| {
        let logprobs = json!({"content": [{"logprob": -2.0 + request.number as f64}, {"logprob": -0.1}]});
        let choice = json!({"message": {"content": format!("Final answer: {}", request.number)}, "logprobs": logprobs});
        Response::json(200, &json!({"choices": [choice]}))
    });
    assert_eq!(solve("openai/m", spec, &server).await.answer, Some("1".into()));
    assert_eq!(server.received()[0].body["logprobs"], true);

    let server = Server::start(|request| match request.body.get("logprobs") {
        Some(_) => Response::error(400, "", "logprobs is not supported with this model"),
        None => Response::completion("Final answer: 3"),
    });
    assert!(solve("openai/m", spec, &server).await.notes.concat().contains("votes count equally"));
}
