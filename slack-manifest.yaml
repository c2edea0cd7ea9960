# Lucy's Slack app. docs/deployment.md says when to replace the request URLs.
display_information:
  name: Lucy
  description: An AI coworker that runs in your team's own AWS account.

features:
  bot_user:
    display_name: Lucy
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /lucy
      description: Your settings and spending, and an admin's controls
      usage_hint: help | spend | style terse | admin
      should_escape: true # Or a channel or a person would come as a name, with no id.
      url: https://example.com/slack/events
  agent_view:
    agent_description: Message Lucy, or mention her in a thread and she will read it first.
    suggested_prompts:
      - title: What can you do?
        message: help
      - title: Plan my day
        message: What is on my to-do list, and what is overdue?
      - title: Set a reminder
        message: Remind me tomorrow at 9 to check my inbox
      - title: What do you know about me?
        message: What do you know about me?

oauth_config:
  # Only where a server has `oauth`, for Sign in with Slack. `lucy setup` adds both then.
  # redirect_urls: [https://example.com/accounts/slack]
  scopes:
    # user: [openid]
    bot:
      - app_mentions:read # Being mentioned.
      - assistant:write # The agent view.
      - commands # /lucy.
      - chat:write # Replies and the working status.
      - files:read # Files that people attach, canvases and clips' transcripts.
      - files:write # Files that she makes.
      - search:read.public # Searching public channels.
      - im:write # Starting a DM: a private answer, a message on someone's behalf, a paused schedule.
      - reactions:read # Thumbs on her replies.
      - usergroups:read # Groups' names, and who is in one that approves or administers.
      - users:read # Speakers' names, who is a guest, and finding people.
      - users:read.email # Finding someone by their address. She shows nobody's.
      # Hearing follow-ups and reading the thread, only where she is a member.
      - channels:history
      - groups:history
      - im:history
      - mpim:history
      # Whether a channel is public and who is in it, which decide who may learn what was said in it.
      - channels:read
      - groups:read
      - mpim:read

settings:
  event_subscriptions:
    request_url: https://example.com/slack/events
    bot_events:
      - agent_session_stopped
      - app_home_opened
      - app_mention
      - member_joined_channel
      - member_left_channel
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - reaction_added
      - reaction_removed
  interactivity:
    is_enabled: true
    request_url: https://example.com/slack/events
  org_deploy_enabled: false
  socket_mode_enabled: false
  token_rotation_enabled: false
