graph [ directed 1 node [ id 1 label "a&amp;" ] node [ id 2 ] edge [ source 1 target 2 value 1.5 ] ]
